"""The commented agent, or the weights, that `plyground init` writes."""

import json
import textwrap
from typing import Any

from plyground_common import shell
from plyground_games import Game, SpecError

_TEMPLATE = '''\
"""{heading}

Try it:  plyground check {file}{check_game}
Rank it: plyground run --game {spec} --agent {file} {rivals}
"""

from plyground_agents import Agent, play_match


class Mine(Agent):
    games = ["{game}"]
{max_seats}
    def start(self, match):
        """Optional. Each match gets a new instance, and this runs before its clocks do."""
        self.seat = match.seat  # {seat_values}.

    def choose(self, turn):
        """Returns {choice}.

{position_help}
        turn.time_left            is in seconds
        turn.rng                  is a random.Random that makes a match repeatable

        What you print goes to the match's log: see `plyground replay`.
        """
{body}


if __name__ == "__main__":
    # One match in this process, where a debugger can follow it.
    match = play_match({literal}, Mine{randoms})
    print("Moves:", *match.moves)
    print("Utilities:", match.utilities)
'''

_IN_TURNS_HELP = """\
turn.position.play(move)  is a new position; the old one never changes
position.moves()          is empty once the game is over
position.utilities()      then says what it is worth to each seat{utilities}"""

_AT_ONCE_HELP = """\
turn.position.movers()    are the seats that move now, at once
position.moves_of(seat)   are the legal moves of one of them
position.play(moves)      takes a tuple with each seat's move, or None if it has none
position.utilities()      says what a finished game is worth to each seat{utilities}"""

_JUDGED_HELP = """\
turn.position.board()     is a copy of the board, which you may change
turn.position.play(move)  is a new position, or raises IllegalMove"""

_ANY_PROPOSAL = """\
    return turn.game.random_move(turn.position, self.seat, turn.rng)  # Improve this.
"""

_NO_PROPOSALS = """\
    raise NotImplementedError("The rules propose no moves, so find one on the board.")
"""

_LOOK_AHEAD = '''\
    moves = list(turn.moves)
    turn.rng.shuffle(moves)  # So that ties fall differently from match to match.
    return max(moves, key=lambda move: self.score(turn.position.play(move)))

def score(self, position):
    """How good a position is for us. Improve this, or look further ahead in `choose`."""
    if not position.moves():
        return 1000 * position.utilities()[self.seat]
'''

_BOARD = """\
    # position.cell(column, row) is a seat, or None. (1, 1) is at the bottom left.
    # position.rows() is the board from the top down, like ["X.O", ...]; X moves first.
"""

_HIDDEN_INFORMATION = """\
    # Part of this game is hidden, so there is no turn.position. Read turn.view.
    return turn.rng.choice(turn.moves)
"""

_AT_ONCE = """\
    # No seat learns another's move until all have chosen.
    return turn.rng.choice(turn.moves)
"""

_BODIES = {
    "dilemma": """\
    # turn.view has a line for each seat: its name, its payoff and its moves so far.
    moves = turn.view.splitlines()[self.seat.other].split()[2:]
    return "D" if "".join(moves).endswith("DD") else "C"
""",
    "tron": """\
    # position.rows() is the board, and position.heads has each cycle's cell.
    def exits_after(move):  # If the others crash where they are.
        seats = turn.game.traits.all_seats
        joint = tuple(move if seat == self.seat else None for seat in seats)
        return len(turn.position.play(joint).moves_of(self.seat))

    moves = list(turn.moves)
    turn.rng.shuffle(moves)
    return max(moves, key=exits_after)
""",
    "connect4": _LOOK_AHEAD
    + _BOARD
    + """\
    middle = (position.width + 1) // 2
    return sum(position.cell(middle, row) == self.seat for row in range(1, position.height + 1))
""",
    "tictactoe": _LOOK_AHEAD
    + _BOARD
    + """\
    middle = (position.size + 1) // 2
    return 1 if position.cell(middle, middle) == self.seat else 0
""",
    "coins": _LOOK_AHEAD + "    return position.coins  # Which piles are good to leave?\n",
    "pig": """\
    # position.banked has each seat's points, and position.goal wins.
    position = turn.position
    banked = position.banked[self.seat]
    if position.at_stake >= 10 or banked + position.at_stake >= position.goal:
        return "hold"
    return "roll"
""",
}


def rival_for(game: Game[Any]) -> str:
    """Name a built-in agent other than random that can play the game, or "" if none can."""
    from plyground_agents.builtin import built_in  # Imported late, so that --help is quick.

    traits = game.traits
    kinds = ["alphabeta", "mcts"] if traits.zero_sum and traits.seats == 2 else ["mcts"]
    return next((kind for kind in kinds if not built_in(kind).refusal(game)), "")


def rivals_for(game: Game[Any]) -> str:
    """Name built-in agents for a first `run`: enough to fill the other seats."""
    rivals = ["random", *rival_for(game).split()]
    return " ".join(rivals + ["random"] * (game.traits.seats - 1 - len(rivals)))


def starter(game: Game[Any], file: str) -> str:
    traits, seats = game.traits, game.traits.seats
    body = _AT_ONCE if traits.simultaneous else f"{_LOOK_AHEAD}    return 0\n"
    body = _BODIES.get(game.name, _HIDDEN_INFORMATION if traits.hidden_information else body)
    is_win_or_loss = seats == 2 and not traits.has_margins
    position_help = _AT_ONCE_HELP if traits.simultaneous else _IN_TURNS_HELP
    if not game.lists_moves:
        position_help = _JUDGED_HELP
        body = _ANY_PROPOSAL if game.can_offer_moves else _NO_PROPOSALS
    position_help = position_help.format(utilities=": 1, 0 or -1" if is_win_or_loss else "")
    max_seats = f"    max_seats = {seats}  # It is never seated in a game of more.\n"
    return _TEMPLATE.format(
        rivals=rivals_for(game),
        max_seats=max_seats if seats > 2 else "",
        seat_values=f"Mover.FIRST {'to' if seats > 2 else 'or'} {traits.all_seats[-1]!r}",
        position_help=textwrap.indent(position_help, " " * 8),
        randoms=', "random"' * (seats - 1),
        game=game.name,
        spec=shell.quote(game.title),
        literal=json.dumps(game.title, ensure_ascii=False),
        heading=f"An agent for {game.name}. {game.summary}".rstrip(),
        choice="one of turn.moves" if game.lists_moves else "one of the board's moves, or its text",
        file=file.replace("\\", "/").replace('"""', r"\"\"\""),
        check_game="" if game.title == game.name else f" --game {shell.quote(game.title)}",
        body=textwrap.indent(body.rstrip(), "    "),
    )


def weights_starter(game: Game[Any]) -> str:
    """Return the text of a model file that holds the game's own weights."""
    if not game.weights:
        raise SpecError(f"{game} has no evaluation features, so it has no weights.")
    return json.dumps({"format": 1, "game": game.title, "weights": game.weights}, indent=2) + "\n"
