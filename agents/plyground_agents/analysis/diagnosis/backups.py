"""Finds a search that takes the largest value at some of a seat's nodes, and the least at others.

This needs no evaluation of ours, and shows a mistake that seldom changes the move.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import TreeNode
from plyground_games import Mover

_FEWEST = 5  # Of each sort of node.


class Backup(NamedTuple):
    answer: Answer
    node: TreeNode
    value: float
    below: list[float]


def mixed_backups(answers: Sequence[Answer]) -> tuple[Backup, Backup] | None:
    """Return a node that took the largest value, and one of the same mover that took the least."""
    largest: defaultdict[tuple[Mover, Mover], list[Backup]] = defaultdict(list)
    least: defaultdict[tuple[Mover, Mover], list[Backup]] = defaultdict(list)
    for backup in (backup for answer in answers for backup in _backups(answer)):
        seats = backup.answer.case.seat, backup.node.mover
        if backup.value not in (min(backup.below), max(backup.below)):
            return None  # It negates, discounts or bounds its values, so they cannot be compared.
        if backup.value > min(backup.below):
            largest[seats].append(backup)
        elif backup.value < max(backup.below):
            least[seats].append(backup)
    for seats in largest:
        if min(len(largest[seats]), len(least[seats])) >= _FEWEST:
            return largest[seats][0], least[seats][0]
    return None


def _backups(answer: Answer) -> list[Backup]:
    """List the seats' nodes for which the agent valued every move once, and the node itself."""
    backups = []
    for logged, node in answer.in_tree.items():
        below = [child.value for child in logged.children if child.value is not None]
        is_whole = len(below) == len(logged.children) == len(node.children) > 0
        if node.mover.is_seat and is_whole and logged.value is not None:
            backups.append(Backup(answer, node, logged.value, below))
    return backups
