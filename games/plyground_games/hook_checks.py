"""Holds the engine's hooks to plain minimax, in the endgames of random matches.

The engine trusts these hooks, so a wrong one would change its results without any error.
"""

import contextlib
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from plyground_games.bits import wrap
from plyground_games.game import Game
from plyground_games.own_games import own_traceback
from plyground_games.seats import Mover

_KEYS = ("key", "canonical_key")
_BOUNDS = ("score_bounds", "solver_bounds")
_MATCHES, _POSITIONS_PER_MATCH, _MAX_SECONDS = 40, 1000, 5

Line = tuple[str, ...]


@dataclass
class WrongHook(Exception):
    detail: str
    moves: Line  # They lead to the position in which the hook is wrong.


class _OutOfPositions(Exception):
    pass


def find_wrong_hook(game: Game[Any]) -> WrongHook | None:
    start, traits = game.start(), game.traits
    has_hooks = any(hasattr(start, hook) for hook in (*_KEYS, *_BOUNDS, "candidates"))
    is_plain = traits.seats == 2 and not (traits.chance or traits.simultaneous)
    if not has_hooks or not is_plain or traits.positions_recur:
        return None
    solver, deadline = _CheckingSolver(game), time.monotonic() + _MAX_SECONDS
    try:
        for seed in range(_MATCHES):
            if time.monotonic() < deadline:
                solver.solve_endgame(random.Random(seed))
    except WrongHook as wrong:
        return wrong
    return None


class _CheckingSolver:
    def __init__(self, game: Game[Any]) -> None:
        self._game, self._positions_left = game, 0
        self._margins: dict[Any, int] = {}
        # For each hook and key: the mover's margin, and a line, of the first position to have it.
        self._keyed: dict[tuple[str, int], tuple[int, Line]] = {}

    def solve_endgame(self, rng: random.Random) -> None:
        """Play a random match, and solve its positions from the last until the budget is spent."""
        position, line, played = self._game.start(), Line(), []
        while position.mover() is not Mover.NOBODY:
            played.append((position, line))
            move = rng.choice(list(position.moves()))
            position, line = position.play(move), (*line, self._game.move_text(position, move))
        self._positions_left = _POSITIONS_PER_MATCH
        with contextlib.suppress(_OutOfPositions, RecursionError):
            for position, line in reversed(played):
                self._margin(position, line)

    def _margin(self, position: Any, line: Line) -> int:
        """Return the first seat's margin with best play, and check the hooks on the way."""
        if position.mover() is Mover.NOBODY:
            with _blaming_hooks(line):
                has_score = hasattr(position, "score")
                return int(position.score() if has_score else position.utilities()[0])
        if position in self._margins:
            return self._margins[position]
        self._positions_left -= 1
        if self._positions_left < 0:
            raise _OutOfPositions
        side, margins = 1 if position.mover() is Mover.FIRST else -1, {}
        for move in position.moves():
            text = self._game.move_text(position, move)
            margins[move] = side * self._margin(position.play(move), (*line, text))
        with _blaming_hooks(line):
            self._check_keys(position, line, max(margins.values()))
            _check_bounds(position, line, max(margins.values()))
            _check_candidates(position, line, margins)
        self._margins[position] = side * max(margins.values())
        return self._margins[position]

    def _check_keys(self, position: Any, line: Line, margin: int) -> None:
        for hook in _hooks_of(position, _KEYS):
            key = wrap(getattr(position, hook)())  # The engine keeps only 64 bits.
            other_margin, other_line = self._keyed.setdefault((hook, key), (margin, line))
            if other_margin != margin:
                other = f"after {' '.join(other_line)}" if other_line else "at the start"
                detail = (
                    f"{hook}() is the same here as {other}, "
                    f"but the mover's margin is {margin} here and {other_margin} there."
                )
                raise WrongHook(detail, line)


@contextlib.contextmanager
def _blaming_hooks(line: Line) -> Iterator[None]:
    try:
        yield
    except (WrongHook, RecursionError):
        raise
    except Exception as error:
        raise WrongHook(f"A hook raised an error.\n{own_traceback(error)}", line) from None


def _hooks_of(position: Any, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if hasattr(position, name)]


def _check_bounds(position: Any, line: Line, margin: int) -> None:
    for hook in _hooks_of(position, _BOUNDS):
        low, high = getattr(position, hook)()
        if not low <= margin <= high:
            detail = f"{hook}() gives {low} to {high}, but the mover's margin is {margin}."
            raise WrongHook(detail, line)


def _check_candidates(position: Any, line: Line, margins: dict[int, int]) -> None:
    """The best moves may be left out where the bounds settle the margin without a search."""
    bits = position.candidates() if hasattr(position, "candidates") else 0
    best = max(margins.values())
    moves = [move for move in range(64) if bits >> move & 1]
    if not set(moves) <= set(margins):
        raise WrongHook("candidates() has a move that is not among moves().", line)
    bounds = [tuple(getattr(position, hook)()) for hook in _hooks_of(position, _BOUNDS)]
    is_settled = hasattr(position, "score_bounds") and set(bounds) == {(best, best)}
    if moves and not is_settled and all(margins[move] < best for move in moves):
        raise WrongHook("candidates() leaves out every best move.", line)
