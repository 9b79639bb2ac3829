"""The ways in which right searches differ, as read from all of an agent's answers."""

import enum
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.valuing import Model, Valuation
from plyground_agents.watching.probes import Step
from plyground_games import Move, Mover

_MAJORITY = 0.6
_OFTEN = 100  # No sound cut skips one outcome at so many chance nodes, and never plays it.


class Reports(enum.Enum):
    NOTHING = enum.auto()
    EVALUATIONS = enum.auto()  # On the scale of the game's evaluation.
    SIGNED = enum.auto()  # On a scale of its own, on which a draw is 0.
    UNSIGNED = enum.auto()  # Such as a chance of winning.


@dataclass(frozen=True)
class Habits:
    search_functions: frozenset[str]  # Those that were running when it played a move to search.
    is_shallow: bool  # It never reaches the depth.
    has_one_pass: bool  # It never comes back to a move.
    evaluates_to_sort: bool
    reports: Reports
    unplayed_outcomes: frozenset[Move]  # Chance's moves that it never plays.


def habits_of(answers: Sequence[Answer], model: Model) -> Habits:
    with_estimates = [answer for answer in answers if answer.tree.has_estimates]
    is_watched = any(answer.plays_moves for answer in answers)
    reaches_depth = any(answer.reaches_depth for answer in with_estimates)
    valued = [(a, Valuation(a.case, a.tree, a.evaluates_leaves, model)) for a in answers]
    return Habits(
        search_functions=search_functions(answers),
        is_shallow=is_watched and bool(with_estimates) and not reaches_depth,
        has_one_pass=not any(visit.has_repeats for a in answers for visit in a.visits.walk()),
        evaluates_to_sort=any(map(_evaluates_to_sort, answers)),
        reports=_reports(valued),
        unplayed_outcomes=_unplayed_outcomes(answers),
    )


def search_functions(answers: Sequence[Answer]) -> frozenset[str]:
    searched = (node for answer in answers for node in answer.in_tree if node.children)
    return frozenset().union(*{node.functions for node in searched})


def _evaluates_to_sort(answer: Answer) -> bool:
    """Whether it plays several moves of a node before it searches one, and evaluates such nodes."""
    order = {node: n for n, (step, node) in enumerate(answer.steps) if step is Step.PLAY}
    for node in answer.in_tree:
        children = [child for child in node.children if child in order]
        below = [order[each] for child in children for each in child.children if each in order]
        is_early = len(children) > 1 and below and order[children[1]] < min(below)
        if node.parent and is_early and children[0].position in answer.evaluated:
            return True
    return False


def _unplayed_outcomes(answers: Sequence[Answer]) -> frozenset[Move]:
    possible: Counter[Move] = Counter()
    played = set()
    for answer in answers:
        for node, placed in answer.in_tree.items():
            if placed.mover is Mover.CHANCE and node.children:
                possible.update(placed.children.keys())
                played |= {child.move for child in node.children}
    return frozenset(m for m, times in possible.items() if times >= _OFTEN and m not in played)


def _reports(valued: Sequence[tuple[Answer, Valuation]]) -> Reports:
    pairs = [
        (report.value, valuation.value(answer.tree.root))
        for answer, valuation in valued
        if (report := answer.observation.report) and report.value is not None
    ]
    if not pairs:
        return Reports.NOTHING
    sizes = [(abs(said), abs(true)) for said, true in pairs if true and math.isfinite(true)]
    if sum(math.isclose(*both, rel_tol=1e-6) for both in sizes) > _MAJORITY * len(sizes):
        return Reports.EVALUATIONS
    return Reports.SIGNED if any(said < 0 for said, _ in pairs) else Reports.UNSIGNED
