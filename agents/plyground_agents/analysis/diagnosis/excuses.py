"""The reasons for which a right search may seem to have a fault in one case."""

import math

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import Case, TreeNode
from plyground_agents.analysis.diagnosis.findings import Problem
from plyground_agents.analysis.diagnosis.judging import Fault
from plyground_games import Mover, Position


def is_excused(fault: Fault) -> bool:
    """Whether a table, or an evaluation that sees threats, could explain the fault."""
    answer = fault.answer
    if fault.problem is Problem.DEPTH:
        return False
    if fault.valuation.is_coarse and not fault.valuation.uses_evaluation and _has_threat(fault):
        return True
    by_own_values = fault.valuation.own_estimates is not None
    if not fault.valuation.is_coarse and uses_deeper_result(answer, by_own_values):
        return True
    return _has_mirrors(answer)


def uses_deeper_result(answer: Answer, by_own_values: bool = False) -> bool:
    """Whether the agent skipped a position that it had searched nearer to the root."""
    deepest: dict[Position, float] = {}
    for node, placed in answer.in_tree.items():
        if node.children:
            deepest[node.position] = max(placed.depth, deepest.get(node.position, 0))
        elif node in answer.evaluated_nodes or (by_own_values and not placed.children):
            continue
        elif deepest.get(node.position, 0) > placed.depth:
            return True
    return False


def _has_mirrors(answer: Answer) -> bool:
    """Whether the agent skipped a position of which it searched a mirror image."""
    symmetries = answer.case.game.symmetries
    searched = answer.evaluated | answer.expanded
    if not answer.evaluated:
        searched |= answer.generated & {leaf.position for leaf in answer.tree.leaves}
    skipped = {node.position for node in answer.tree.nodes} - searched
    fewer, more = sorted([searched, skipped], key=len)
    return any(image in more for position in fewer for image in symmetries(position))


def _has_threat(fault: Fault) -> bool:
    """Whether an unfinished leaf can be won in one move, and so may be valued as a result."""
    answer = fault.answer
    if fault.problem is Problem.MOVE and answer.chosen and fault.node:
        # A move is excused by a threat that could make it a win, or make the better one a loss.
        wins, losses = _threats(answer.chosen, answer.case), _threats(fault.node, answer.case)
        is_win_missed = fault.valuation.value(fault.node) == math.inf
        return answer.case.seat in wins if is_win_missed else answer.case.seat.other in losses
    return fault.problem is not Problem.EARLY_CUT and bool(_threats(answer.tree.root, answer.case))


def _threats(top: TreeNode, case: Case) -> set[Mover]:
    """Return the seats that can win in one move from an unfinished leaf below a node."""
    winners = set()
    for leaf in top.walk():
        if leaf.mover.is_seat and not leaf.children:
            after = (leaf.position.play(move) for move in leaf.position.moves())
            utilities = [p.utilities()[leaf.mover] for p in after if p.mover() is Mover.NOBODY]
            winners |= {leaf.mover} if case.game.traits.max_utility in utilities else set()
    return winners
