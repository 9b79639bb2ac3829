"""Searches from a root on one thread, by iterative deepening or by null windows to the end."""

from collections.abc import Generator, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from plyground_agents.engine import layout as at
from plyground_agents.engine.layout import INFINITE, SOLVED, UNBOUNDED, WIN
from plyground_games import Move, Mover

# The solver takes over once the end is within this multiple of the depth. It goes about twice as
# deep in the same time, and starting a little early leaves it most of the budget.
_SOLVER_DEPTH_RATIO = 2.4
_MAX_STEPS = 32  # A margin that is not found in this many steps out from 0 is found by bisection.


class Stopped(Exception):
    """The worker has reached its limit of nodes, or was told to stop."""


class MoveResult(NamedTuple):
    move: Move
    value: int  # For the mover, on the scale of `layout`.
    depth: int  # `SOLVED` if the value holds no estimate.

    @property
    def is_exact(self) -> bool:
        """Whether the result is certain, though its margin may not be."""
        return self.depth == SOLVED or abs(self.value) > WIN


class Worker:
    def __init__(self, kernel: Any, solver: Any, table: Any, busy: Any | None) -> None:
        self._kernel, self._solver = kernel, solver
        self._shared = (table, busy)  # Compiled code has only their addresses.
        self.work = np.zeros(at.WORK_SIZE, np.int64)
        self.work[at.TABLE] = table.ctypes.data
        self.work[at.BUSY] = 0 if busy is None else busy.ctypes.data
        self.address: int = self.work.ctypes.data
        # Each iteration asks for the root's children again, and Python is slow to make them.
        self._after = lru_cache(at.MAX_MOVES)(lambda position, move: position.play(move))

    def use(self, model: Any | None, is_selective: bool) -> None:
        self._model, self.work[at.MODEL] = model, 0 if model is None else model.ctypes.data
        self.work[at.IS_SELECTIVE] = is_selective

    def deepen(self, position: Any, moves: Sequence[Move], max_depth: int) -> Iterator[MoveResult]:
        """Yield the best move after each iteration. A tie goes to the earliest of `moves`."""
        order, left = list(moves), _plies_left(position)
        self.work[at.HISTORY : at.MOVES] //= 8  # Age the history of earlier searches.
        is_selective, bounds = self.work[at.IS_SELECTIVE], dict[Move, int]()
        # A selective search grows slowly enough to deepen by two plies at a time.
        for depth in [1, *range(2, min(max_depth, at.MAX_PLY // 2) + 1, 2 if is_selective else 1)]:
            if left <= min(max_depth, _SOLVER_DEPTH_RATIO * depth):
                yield self.solve(position, order)
                return
            found = yield from self._iterate(position, order, depth, bounds)
            yield found
            if found.depth == SOLVED or (found.value > WIN and left == UNBOUNDED):
                return
            if is_selective:
                order.sort(key=lambda move: -bounds[move])
            order.insert(0, order.pop(order.index(found.move)))

    def solve(self, position: Any, moves: Sequence[Move]) -> MoveResult:
        if len(moves) < len(position.moves()):  # The position's best move may be left out.
            return max(
                (self.search_move(position, m, SOLVED) for m in moves), key=lambda f: f.value
            )
        value = self.value(position, side_of(position), SOLVED)
        move = next(move for move in moves if self.reaches(position, move, value, SOLVED))
        return MoveResult(move, value, SOLVED)

    def search_move(self, position: Any, move: Move, depth: int) -> MoveResult:
        estimates = self.work[at.ESTIMATES]
        value = self.value(self._after(position, move), side_of(position), _child_depth(depth))
        return MoveResult(move, value, SOLVED if self.work[at.ESTIMATES] == estimates else depth)

    def value(self, position: Any, side: int, depth: int) -> int:
        if depth != SOLVED or _plies_left(position) == UNBOUNDED:
            return self._search(position, side, -INFINITE, INFINITE, depth)
        low, high = -UNBOUNDED, UNBOUNDED
        if hasattr(position, "score_bounds") and position.mover() is not Mover.NOBODY:
            least, most = position.score_bounds()
            low, high = (least, most) if side == side_of(position) else (-most, -least)
        bound, steps_left = 0, _MAX_STEPS if self.work[at.USES_SOLVER_HOOKS] else 0
        while low < high:
            goal = _next_to(bound, low, high) if steps_left > 0 else _bisecting(low, high)
            steps_left -= 1
            bound = self._prove(position, side, goal)
            low, high = (bound, high) if bound >= goal else (low, bound)
        return at.value_of(low)

    def reaches(self, position: Any, move: Move, value: int, depth: int) -> bool:
        child, side = self._after(position, move), side_of(position)
        if depth == SOLVED and _plies_left(position) != UNBOUNDED:
            return self._prove(child, side, at.margin_of(value)) >= at.margin_of(value)
        return self._search(child, side, value - 1, value, _child_depth(depth)) >= value

    def _iterate(
        self, position: Any, moves: Sequence[Move], depth: int, bounds: dict[Move, int]
    ) -> Generator[MoveResult, None, MoveResult]:
        """Return the best move, and fill in `bounds`. Yield the best so far whenever it changes."""
        estimates, side = self.work[at.ESTIMATES], side_of(position)
        best = self.search_move(position, moves[0], depth)
        bounds[best.move] = best.value
        for move in moves[1:]:
            child = self._after(position, move)
            bounds[move] = self._search(child, side, best.value, best.value + 1, depth - 1)
            if bounds[move] > best.value:
                yield from self._unfinished(MoveResult(move, bounds[move], depth))
                bounds[move] = self._search(child, side, best.value, INFINITE, depth - 1)
                if bounds[move] > best.value:
                    best = MoveResult(move, bounds[move], depth)
                yield from self._unfinished(best._replace(depth=depth))
        return best._replace(depth=SOLVED if self.work[at.ESTIMATES] == estimates else depth)

    def _unfinished(self, best: MoveResult) -> Iterator[MoveResult]:
        """Only a selective search uses an unfinished iteration, which cannot prove a loss."""
        if self.work[at.IS_SELECTIVE] and best.depth > 1:
            yield MoveResult(best.move, max(best.value, -WIN), best.depth - 1)

    def _search(self, position: Any, side: int, alpha: int, beta: int, depth: int) -> int:
        depth = min(depth, at.MAX_PLY)
        return self._unless_stopped(
            self._kernel.search(position, side, alpha, beta, depth, 0, self.address)
        )

    def _prove(self, position: Any, side: int, goal: int) -> int:
        return self._unless_stopped(self._solver.prove(position, side, goal, 0, self.address, 0))

    def _unless_stopped(self, value: int) -> int:
        if self.work[at.NODES] >= self.work[at.NODE_LIMIT]:
            raise Stopped
        return value


def side_of(position: Any) -> int:
    return 1 if position.mover() is Mover.FIRST else -1


def _next_to(bound: int, low: int, high: int) -> int:
    """The goal that tests the last bound, as in MTD(f). Each search reuses much of the last."""
    return min(max(bound, low + 1), high)


def _bisecting(low: int, high: int) -> int:
    """A goal that divides the range. Large margins are the quickest to settle, so they go first."""
    middle = (low + high) // 2
    return 1 + (min(middle, -(-low // 2)) if middle <= 0 else max(middle, high // 2))


def _plies_left(position: Any) -> int:
    return int(position.plies_left()) if hasattr(position, "plies_left") else UNBOUNDED


def _child_depth(depth: int) -> int:
    return depth if depth == SOLVED else depth - 1
