"""Tests whether an agent's estimates are the game's, by offering it just two lines of play.

Nothing is left to search in two lines, so the test holds whatever is wrong with its search.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from plyground_agents.analysis.diagnosis.cases import Case, TreeNode
from plyground_agents.analysis.diagnosis.findings import Problem
from plyground_agents.analysis.diagnosis.judging import Fault
from plyground_agents.analysis.diagnosis.questioning import Questioner

SMALL_SCALE = 2**-10  # At this size, an evaluation is not clamped, and squashing it is linear.
_MOST_LINES = 8


def follows_evaluation(fault: Fault, questioner: Questioner) -> bool:
    """Whether the game's evaluation alone decides how the agent values the leaves of a fault.

    The two lines get tiny evaluations, which are then negated. The agent's choice changes, unless
    it adds terms of its own, or has a bug that ignores all values.
    """
    if _returns_evaluations(fault.answer.case, questioner):
        return True
    case, leaves = fault.answer.case, fault.answer.tree.leaves
    if fault.problem is Problem.VALUE:
        answer = questioner.answer(replace(case, scale=0))
        report = answer and answer.observation.report
        if not report or report.value != 0:
            return False
    unfinished = [leaf for leaf in leaves if not leaf.is_finished]
    draws = [leaf for leaf in leaves if leaf.is_finished and fault.valuation.value(leaf) == 0]
    lines = list({_seat_moves(leaf): leaf for leaf in [*unfinished, *draws]}.values())
    pairs = []
    for leaf in lines[:: math.ceil(len(lines) / _MOST_LINES)]:
        if rivals := _under_other_moves(unfinished, leaf):
            pairs.append(_two_lines(case, leaf, rivals[0]))
    return bool(pairs) and all(_choice_changes(pair, questioner) for pair in pairs)


def _returns_evaluations(case: Case, questioner: Questioner) -> bool:
    """Whether the agent's functions return the game's evaluations, and add nothing to them."""
    answer = questioner.with_values().answer(case)
    with_zeros = questioner.with_values().answer(replace(case, scale=0))
    if not (answer and with_zeros) or answer.tree.has_results or case.depth < 2:
        return False
    sizes = [
        (abs(node.value), abs(case.evaluate(node.position)))
        for node, placed in answer.in_tree.items()
        if node.value is not None and not placed.children
    ]
    inner = {node.value for node in with_zeros.in_tree if node.children and node.parent}
    is_same = any(own for own, _ in sizes) and all(own == ours for own, ours in sizes)
    return is_same and bool(inner) and inner <= {0, math.inf, -math.inf}


def _under_other_moves(leaves: Sequence[TreeNode], leaf: TreeNode) -> list[TreeNode]:
    first_move = leaf.line()[0]
    return [other for other in leaves if other.line()[0] is not first_move]


def _seat_moves(leaf: TreeNode) -> tuple[object, ...]:
    return tuple(node.move for node in leaf.line() if node.probability is None)


def _two_lines(case: Case, one: TreeNode, other: TreeNode) -> Case:
    """Offer only the moves that lead to two leaves. After other rolls of dice, offer the first."""
    nodes = [node for node in case.tree().nodes if node.mover.is_seat and node.children]
    moves = {node.position: list(node.children)[:1] for node in nodes}
    for node in [*one.line(), *other.line()]:
        if node.parent and node.probability is None:
            moves[node.parent.position] = [node.move]
    moves[case.position] = [one.line()[0].move, other.line()[0].move]
    return replace(case.keeping(moves), follows_turn=False)


def _choice_changes(pair: Case, questioner: Questioner) -> bool:
    # The sizes differ, so that the two lines never tie.
    sizes = zip(pair.tree().root.children.values(), (1, -2), strict=True)
    evaluations = {node.position: size for child, size in sizes for node in child.walk()}
    choices = set()
    for scale in (SMALL_SCALE, -SMALL_SCALE):
        answer = questioner.answer(replace(pair, evaluations=evaluations, scale=scale))
        choices.add(answer and answer.observation.move)
    return len(choices) == 2 and None not in choices
