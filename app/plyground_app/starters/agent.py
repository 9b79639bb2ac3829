"""The commented agent, or the weights, that `plyground init` writes."""

import json
import shlex
import textwrap
from typing import Any

from plyground_games import Game, SpecError

_TEMPLATE = '''\
"""An agent for {game}. {summary}

Try it:  plyground check {file}{check_game}
Rank it: plyground run --game {spec} --agent {file} random {rival}
"""

from plyground_agents import Agent, play_match


class Mine(Agent):
    games = ["{game}"]

    def start(self, match):
        """Optional. Each match gets a new instance, and this runs before its clocks do."""
        self.seat = match.seat  # Mover.FIRST or Mover.SECOND.

    def choose(self, turn):
        """Returns one of turn.moves.

        turn.position.play(move)  is a new position; the old one never changes
        position.moves()          is empty once the game is over
        position.utilities()      then says what it is worth to each seat: 1, 0 or -1
        turn.time_left            is in seconds
        turn.rng                  is a random.Random that makes a match repeatable

        What you print goes to the match's log: see `plyground replay`.
        """
{body}


if __name__ == "__main__":
    # One match in this process, where a debugger can follow it.
    match = play_match({literal}, Mine, "random")
    print("Moves:", *match.moves)
    print("Utilities:", match.utilities)
'''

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

_BODIES = {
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
    # position.first and position.second are the banked points, and position.goal wins.
    position = turn.position
    banked = (position.first, position.second)[self.seat]
    if position.at_stake >= 10 or banked + position.at_stake >= position.goal:
        return "hold"
    return "roll"
""",
}


def rival_for(game: Game[Any]) -> str:
    """Name a built-in agent other than random that can play the game, or "" if none can."""
    if game.traits.hidden_information:
        return ""
    return "alphabeta" if game.traits.zero_sum else "mcts"


def starter(game: Game[Any], file: str) -> str:
    body = _BODIES.get(game.name, f"{_LOOK_AHEAD}    return 0\n")
    body = _HIDDEN_INFORMATION if game.traits.hidden_information else body
    return _TEMPLATE.format(
        rival=rival_for(game),
        game=game.name,
        spec=shlex.quote(game.title),
        literal=json.dumps(game.title, ensure_ascii=False),
        summary=game.summary,
        file=file.replace("\\", "/").replace('"', '\\"'),
        check_game="" if game.title == game.name else f" --game {shlex.quote(game.title)}",
        body=textwrap.indent(body.rstrip(), "    "),
    )


def weights_starter(game: Game[Any]) -> str:
    """Return the text of a model file that holds the game's own weights."""
    if not game.weights:
        raise SpecError(f"{game} has no evaluation features, so it has no weights.")
    return json.dumps({"format": 1, "game": game.title, "weights": game.weights}, indent=2) + "\n"
