"""Judges an agent that has its own evaluation, by the values that its functions return for leaves.

Whose values those are is not known, and they may not be the leaves' values at all. So they are
used only where one reading of them explains every move that the agent made.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from plyground_agents.analysis.diagnosis import causes
from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import TreeNode
from plyground_agents.analysis.diagnosis.findings import Cause, Problem
from plyground_agents.analysis.diagnosis.habits import Reports
from plyground_agents.analysis.diagnosis.judging import Fault, Judge, Viewpoint
from plyground_games import Mover

_FEWEST_ANSWERS, _FEWEST_FAULTS = 16, 3


def faults_by_own_values(
    judge: Judge, answers: Sequence[Answer]
) -> tuple[Judge, list[Fault], causes.Explanation | None] | None:
    """`answers` have recorded values. Return the judge that finds faults, those, and any cause."""
    if len(answers) < _FEWEST_ANSWERS:
        return None
    habits = replace(judge.habits, reports=Reports.UNSIGNED)
    readings = []
    for viewpoint in _viewpoints():
        reader = replace(judge, habits=habits, viewpoint=viewpoint).fitted_to(answers)
        readings.append((reader, list(filter(None, map(reader.fault_in, answers)))))

    right = [each for each in readings if not any(f.problem in causes.OF_VALUES for f in each[1])]
    if right:
        reader, faults = min(right, key=lambda reading: len(reading[1]))
        return (reader, faults, None) if len(faults) >= _FEWEST_FAULTS else None
    for reader, faults in readings:
        mistake = causes.explaining_mistake(reader, answers, faults)
        wrong_moves = [fault for fault in faults if fault.problem is Problem.MOVE]
        if mistake and mistake.cause is not Cause.SIGN and len(wrong_moves) >= _FEWEST_FAULTS:
            return reader, wrong_moves, mistake
    return None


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
