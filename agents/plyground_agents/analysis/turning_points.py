"""Finds the move that turned a match's result, working backwards from the end.

A result is 1 for a win, 0 for a draw and -1 for a loss. The match's last position has the result
that the seats got. An earlier position has it too, unless its mover had a move that does better.
So only that question is asked, and it is never asked of the winner's moves.
"""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from plyground_agents.analysis.move_values import Decision, MoveValue
from plyground_games import Move, Position

WIN, DRAW, LOSS = 1, 0, -1

# A solver says whether a move forces at least a result, or None if the seconds run out first.
Solver = Callable[[Position, Move, int, float], bool | None]


class Finding(NamedTuple):
    """What is proven of when a match got its result. The default is that nothing is."""

    turning_point: int | None = None
    settled_by: int | None = None  # From this ply on, best play gives the result that was got.
    out_of_time: bool = False


class _Unproven(Exception):
    """The grades do not answer a question, and there is no solver or no time left for it."""


def result_of(utility: float) -> int:
    """Convert a utility in a zero-sum game to a result."""
    return (utility > 0) - (utility < 0)


class TurningPointSearch:
    """Searches one match for its turning point, and adds the solver's proofs to `decisions`.

    The game is zero-sum, with no chance. With a solver, its utilities are also its results.
    """

    def __init__(
        self, decisions: Sequence[Decision], solver: Solver | None, seconds: float
    ) -> None:
        self.decisions = list(decisions)
        self._solver = solver
        self._deadline = time.monotonic() + seconds
        self._is_out_of_time = False

    def run(self, utilities: Sequence[float]) -> Finding:
        settled_by = None
        try:
            if not self._was_played_out(utilities):
                return Finding()
            for index, decision in reversed(list(enumerate(self.decisions))):
                settled_by = decision.ply
                result = result_of(utilities[decision.position.mover()])
                if self._had_better_move(index, result):
                    return Finding(decision.ply, decision.ply, self._is_out_of_time)
        except _Unproven:
            return Finding(None, settled_by, self._is_out_of_time)
        return Finding(None, self.decisions[0].ply - 1)

    def _was_played_out(self, utilities: Sequence[float]) -> bool:
        """Whether the last position has the seats' result. After a forfeit it may not."""
        if not self.decisions or sum(map(result_of, utilities)) != 0:
            return False
        _, position, played, _ = self.decisions[-1]
        result = result_of(utilities[position.mover()])
        if played.is_proven:
            return result_of(played.value) == result
        if not self._reaches(position, played.move, result):
            return False
        return not self._reaches(position, played.move, result + 1)

    def _had_better_move(self, index: int, result: int) -> bool:
        """Whether any move beats the one that was played, which is known to give `result`."""
        decision = self.decisions[index]
        if self._solver and not decision.played.is_proven:
            played = MoveValue(decision.played.move, float(result), True)
            self.decisions[index] = decision = _with_played(decision, played)
        if decision.best.is_proven:
            return result_of(decision.best.value) > result

        best = decision.played
        try:
            for goal in range(result + 1, WIN + 1):
                better = self._move_that_reaches(decision, goal, best.move)
                if better is None:
                    break
                best = better
        except _Unproven:
            if best is decision.played:
                raise
            best = best._replace(is_proven=False)  # The move draws, and another may yet win.
        if self._solver:
            self.decisions[index] = decision._replace(best=best)
        return best is not decision.played

    def _move_that_reaches(self, decision: Decision, goal: int, likely: Move) -> MoveValue | None:
        """Try the likeliest moves first, since one that reaches the goal spares the rest."""
        _, position, played, best = decision
        for move in dict.fromkeys([likely, best.move, *_by_promise(position)]):
            if move != played.move and self._reaches(position, move, goal):
                return MoveValue(move, float(goal), True)
        return None

    def _reaches(self, position: Position, move: Move, goal: int) -> bool:
        if not LOSS < goal <= WIN:
            return goal == LOSS
        if not self._solver:
            raise _Unproven
        seconds = self._deadline - time.monotonic()
        answer = self._solver(position, move, goal, seconds) if seconds > 0 else None
        if answer is None:
            self._is_out_of_time = True
            raise _Unproven
        return answer


def _with_played(decision: Decision, played: MoveValue) -> Decision:
    """Put in the played move's proven value. No estimate of the best move may be below it."""
    best = decision.best
    if best.move == played.move or best.value < played.value:
        best = played._replace(is_proven=False)
    return decision._replace(played=played, best=best)


def _by_promise(position: Position) -> list[Move]:
    promise = getattr(position, "promise", lambda move: 0)
    return sorted(position.moves(), key=promise, reverse=True)
