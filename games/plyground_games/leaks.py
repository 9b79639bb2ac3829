"""Finds a view that gives away a move which `shows_move` hides from that seat.

A view may depend on a hidden move in an honest game: it may show a bet, a hit, or a round's result.
So a trial changes one hidden move, and compares the views at the seat's next turn. The move is
*kept* if they are the same, and *told* if not. Only a claim that no trial bears out is a leak:

1. The traits say that information is hidden, but no move is ever kept from any seat.
2. `shows_move` shows some moves to other seats, so it is how the game says which moves are public.
   Yet the first move that it hides from another seat is never kept from the seat that moves next.
"""

import random
import textwrap
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from plyground_games.game import Game
from plyground_games.position import Move, movers_of, moves_of
from plyground_games.random_play import choosers, play_turn, sample
from plyground_games.seats import Mover

_MATCHES = 200
_FEWEST_MATCHES = 20  # Fewer than this, in the time allowed, are too few to accuse a game.


class Leak(NamedTuple):
    detail: str
    moves: list[str]  # They lead to the first of the two views in `detail`.


class _Turn(NamedTuple):
    position: Any
    chosen: dict[Mover, Move]


@dataclass(frozen=True)
class _Trial:
    """One seat's views after two lines of play, which part at a move that is hidden from it."""

    seat: Mover
    ply: int  # Where the lines part.
    lines: tuple[Sequence[_Turn], Sequence[_Turn]]
    views: tuple[str, str]

    @property
    def is_kept(self) -> bool:
        return self.views[0] == self.views[1]


def find_leak(game: Game[Any], seconds: float) -> Leak | None:
    deadline, matches = time.monotonic() + seconds, list[list[_Turn]]()
    while len(matches) < _MATCHES and time.monotonic() < deadline:
        matches.append(_random_match(game, random.Random(len(matches))))
    deadline = time.monotonic() + seconds

    # Moves that are made at once are secrets until all are in, whatever the views show later.
    if not game.traits.simultaneous and not _has_confusable_lines(game, matches):
        plies = [range(len(turns)) for turns in matches]
        if trial := _always_told(game, matches, plies, deadline):
            return _leak(game, trial, "No view hides any move, although hidden_information=True.")
    if any(_is_shown_to_another(game, turn) for turns in matches for turn in turns):
        firsts = [_first_secret(game, turns) for turns in matches]
        if trial := _always_told(game, matches, firsts, deadline, is_next_only=True):
            return _leak(game, trial, "The first secret move is always given away at once.")
    return None


def _random_match(game: Game[Any], rng: random.Random) -> list[_Turn]:
    position, limit = game.start(), game.traits.max_moves
    turns: list[_Turn] = []
    while position.mover() is not Mover.NOBODY and len(turns) < limit:
        chosen = {seat: rng.choice(moves_of(position, seat)) for seat in choosers(position)}
        turns.append(_Turn(position, chosen))
        position = play_turn(game, position, chosen)
    return turns


def _hidden_from(game: Game[Any], turn: _Turn) -> list[Mover]:
    """List the seats from which another's move in this turn is hidden."""
    return [
        seat
        for seat in game.traits.all_seats
        if any(
            mover is not seat and not game.shows_move(turn.position, move, seat)
            for mover, move in turn.chosen.items()
        )
    ]


def _has_confusable_lines(game: Game[Any], matches: list[list[_Turn]]) -> bool:
    """Whether a seat is given the same in two different lines of play, from the start to its turn.

    This finds a secret that no single change keeps, such as two dice whose sum is shown.
    """
    lines: dict[int, int] = {}  # Both are hashes, since the views of a long match are many.
    for turns in matches:
        line, given = 0, {seat: hash(seat) for seat in game.traits.all_seats}
        for turn in turns:
            ((mover, move),) = turn.chosen.items()
            if mover.is_seat:
                given[mover] = hash((given[mover], game.view(turn.position, mover)))
                if lines.setdefault(given[mover], line) != line:
                    return True
            text = game.move_text(turn.position, move)
            line = hash((line, text))
            for seat in given.keys() - _hidden_from(game, turn):
                given[seat] = hash((given[seat], text))
    return False


def _is_shown_to_another(game: Game[Any], turn: _Turn) -> bool:
    return Mover.CHANCE not in turn.chosen and not _hidden_from(game, turn)


def _first_secret(game: Game[Any], turns: list[_Turn]) -> list[int]:
    """Find the first hidden move of any seat's, unless it was made at once with others."""
    for ply, turn in enumerate(turns):
        if Mover.CHANCE not in turn.chosen and _hidden_from(game, turn):
            return [ply] if turn.position.mover().is_seat else []
    return []


def _always_told(
    game: Game[Any],
    matches: list[list[_Turn]],
    plies: Sequence[Sequence[int]],  # For each match, the turns to try.
    deadline: float,
    *,
    is_next_only: bool = False,  # Whether to try only the seats that move straight afterwards.
) -> _Trial | None:
    """Return the clearest trial, if there were enough trials and none kept its move."""
    rng, told, tried = random.Random(0), list[_Trial](), 0
    for turns, chosen_plies in zip(matches, plies, strict=True):
        if time.monotonic() > deadline:
            break
        for ply in chosen_plies:
            for trial in _trials(game, turns[: ply + 2] if is_next_only else turns, ply, rng):
                if trial.is_kept:
                    return None
                told = [min([*told, trial], key=_obscurity)]
        tried += 1
    return told[0] if told and tried >= _FEWEST_MATCHES else None


def _obscurity(trial: _Trial) -> tuple[int, int, int]:
    """Prefer an early move and a late seat, since the first card dealt is the first seat's own."""
    return trial.ply, -trial.seat, len(trial.lines[0])


def _trials(game: Game[Any], turns: list[_Turn], ply: int, rng: random.Random) -> Iterator[_Trial]:
    """Change the move of one seat's turn, or of chance's, for each seat that it is hidden from."""
    position, chosen = turns[ply]
    ((mover, move),) = chosen.items()
    others = [other for other in position.moves() if other != move]
    for seat in _hidden_from(game, turns[ply]):
        end = next((at for at in range(ply + 1, len(turns)) if seat in turns[at].chosen), None)
        if end is None:
            continue
        for other in sample(others, rng):
            if game.shows_move(position, other, seat):
                continue
            line = [*turns[:ply], _Turn(position, {mover: other})]
            after = _follow(game, line, turns[ply + 1 : end], seat, rng)
            if seat in movers_of(after):
                views = game.view(turns[end].position, seat), game.view(after, seat)
                yield _Trial(seat, ply, (turns[:end], line), views)


def _follow(
    game: Game[Any], line: list[_Turn], model: Sequence[_Turn], seat: Mover, rng: random.Random
) -> Any:
    """Extend the line to the seat's next turn, with the model's moves where they are legal."""
    position, models, limit = play_turn(game, *line[-1]), iter(model), game.traits.max_moves
    while position.mover() not in (seat, Mover.NOBODY, Mover.SEVERAL) and len(line) < limit:
        mover, legal = position.mover(), position.moves()
        planned = next(models, _Turn(None, {})).chosen
        is_legal = mover in planned and planned[mover] in legal
        line.append(_Turn(position, planned if is_legal else {mover: rng.choice(legal)}))
        position = play_turn(game, *line[-1])
    return position


def _leak(game: Game[Any], trial: _Trial, finding: str) -> Leak:
    one, other = (
        [game.move_text(position, move) for position, chosen in line for move in chosen.values()]
        for line in trial.lines
    )
    mover = trial.lines[0][trial.ply].position.mover()
    whose = f"the {mover.word} seat's" if mover.is_seat else "chance's"
    lines = [
        f"The {trial.seat.word} seat's view depends on a hidden move of {whose}. It sees",
        textwrap.indent(trial.views[0], "  | "),
        f"but after {' '.join(other)} it sees",
        textwrap.indent(trial.views[1], "  | "),
        finding,
        "Leave the move out of view(). If it is public, let shows_move return True for it.",
    ]
    return Leak("\n".join(lines).replace("\n", "\n  "), one)
