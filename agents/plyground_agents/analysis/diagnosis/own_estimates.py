"""Judges an agent that has its own evaluation, by the values that its functions return for leaves.

Whose values those are is not known, and they may not be the leaves' values at all. So they are
used only where one reading of them explains every move that the agent made.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import correlation

from plyground_agents.analysis.diagnosis import causes
from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import TreeNode
from plyground_agents.analysis.diagnosis.findings import Cause, Problem
from plyground_agents.analysis.diagnosis.habits import Reports
from plyground_agents.analysis.diagnosis.judging import Fault, Judge, Viewpoint
from plyground_games import Mover

_FEWEST_ANSWERS, _FEWEST_FAULTS = 16, 3
_OPPOSED = -0.4  # A correlation.


class OwnEstimates:
    """Reads answers that have recorded values, once from each viewpoint."""

    def __init__(self, judge: Judge, answers: Sequence[Answer]) -> None:
        self.answers = answers
        self._readings = _readings(judge, answers) if len(answers) >= _FEWEST_ANSWERS else []
        self._right = [each for each in self._readings if _explains_moves(each[1])]

    def faults(self) -> tuple[Judge, list[Fault], causes.Explanation | None] | None:
        """Return the judge that finds faults, those faults, and any cause."""
        if self._right:
            reader, faults = min(self._right, key=lambda reading: len(reading[1]))
            return (reader, faults, None) if len(faults) >= _FEWEST_FAULTS else None
        for reader, faults in self._readings:
            mistake = causes.explaining_mistake(reader, self.answers, faults)
            wrong_moves = [fault for fault in faults if fault.problem is Problem.MOVE]
            if mistake and mistake.cause is not Cause.SIGN and len(wrong_moves) >= _FEWEST_FAULTS:
                return reader, wrong_moves, mistake
        return None

    def oppose_evaluation(self) -> bool:
        """Whether the estimates by which the agent chooses fall as the game's evaluation rises."""
        if not self._right or any(answer.evaluated for answer in self.answers):
            return False
        return all(_correlation(reader, self.answers) < _OPPOSED for reader, _ in self._right)


def _correlation(reader: Judge, answers: Sequence[Answer]) -> float:
    own, games = [], []
    for answer in answers:
        sign = 1 if answer.case.seat is Mover.FIRST else -1
        for position, estimate in (reader.valuation(answer).own_estimates or {}).items():
            if math.isfinite(estimate):
                own.append(estimate)
                games.append(sign * answer.case.game.evaluate(position))
    is_varied = len(set(own)) > 1 and len(set(games)) > 1
    return correlation(own, games) if is_varied else 0


def _readings(judge: Judge, answers: Sequence[Answer]) -> list[tuple[Judge, list[Fault]]]:
    """Return a judge for each viewpoint, with the faults that it finds."""
    habits = replace(judge.habits, reports=Reports.UNSIGNED)
    readings = []
    for viewpoint in _viewpoints():
        reader = replace(judge, habits=habits, viewpoint=viewpoint).fitted_to(answers)
        readings.append((reader, list(filter(None, map(reader.fault_in, answers)))))
    return readings


def _explains_moves(faults: Sequence[Fault]) -> bool:
    return not any(fault.problem in causes.OF_VALUES for fault in faults)


def _viewpoints() -> Iterator[Viewpoint]:
    """Yield each seat for which an agent may value a leaf."""
    yield lambda leaf, seat: seat
    yield lambda leaf, seat: Mover.FIRST
    yield lambda leaf, seat: leaf.mover if leaf.mover.is_seat else _last_mover(leaf)
    yield lambda leaf, seat: _last_mover(leaf)
    yield lambda leaf, seat: _last_mover(leaf).other


def _last_mover(node: TreeNode) -> Mover:
    assert node.parent
    return node.parent.mover if node.parent.mover.is_seat else _last_mover(node.parent)
