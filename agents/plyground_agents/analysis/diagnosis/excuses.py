"""The reasons for which a right search may seem to have a fault in one case."""

import math
from dataclasses import replace

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import Case, TreeNode
from plyground_agents.analysis.diagnosis.findings import Problem
from plyground_agents.analysis.diagnosis.judging import Fault
from plyground_agents.analysis.diagnosis.questioning import Questioner
from plyground_games import Mover, Position

SMALL_SCALE = 2**-10  # At this size, an evaluation is not clamped, and squashing it is linear.
_MOST_LINES = 8


def is_excused(fault: Fault) -> bool:
    """Whether a table, or an evaluation that sees threats, could explain the fault."""
    answer = fault.answer
    if fault.problem is Problem.DEPTH:
        return False
    if fault.valuation.is_coarse and not fault.valuation.uses_evaluation and _has_threat(fault):
        return True
    return (not fault.valuation.is_coarse and uses_deeper_result(answer)) or _has_mirrors(answer)


def uses_deeper_result(answer: Answer) -> bool:
    """Whether the agent skipped a position that it had searched nearer to the root."""
    deepest: dict[Position, float] = {}
    for node, placed in answer.in_tree.items():
        if node.children:
            deepest[node.position] = max(placed.depth, deepest.get(node.position, 0))
        elif node not in answer.evaluated_nodes and deepest.get(node.position, 0) > placed.depth:
            return True
    return False


def _has_mirrors(answer: Answer) -> bool:
    """Whether the agent skipped a position of which it searched a mirror image."""
    symmetries = answer.case.game.symmetries
    searched = answer.evaluated | {node.position for node in answer.in_tree if node.children}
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


def follows_evaluation(fault: Fault, questioner: Questioner) -> bool:
    """Whether the game's evaluation alone decides how the agent ranks the leaves of a fault.

    The agent is offered two lines of play, with tiny evaluations that are then negated. Its choice
    changes, whatever the bug in its search, unless it adds terms of its own.
    """
    case = fault.answer.case
    leaves = [leaf for leaf in fault.answer.tree.leaves if not leaf.is_finished]
    draws = [leaf for leaf in fault.answer.tree.leaves if leaf.is_finished]
    draws = [leaf for leaf in draws if fault.valuation.value(leaf) == 0]
    lines = list({_seat_moves(leaf): leaf for leaf in [*leaves, *draws]}.values())
    pairs = []
    for leaf in lines[:: math.ceil(len(lines) / _MOST_LINES)]:
        rivals = [other for other in leaves if other.line()[0] is not leaf.line()[0]]
        pairs += [(leaf, rivals[0])] if rivals else []
    return bool(pairs) and all(_choice_changes(case, pair, questioner) for pair in pairs)


def _seat_moves(leaf: TreeNode) -> tuple[object, ...]:
    return tuple(node.move for node in leaf.line() if node.probability is None)


def _choice_changes(case: Case, pair: tuple[TreeNode, TreeNode], questioner: Questioner) -> bool:
    nodes = [node for node in case.tree().nodes if node.mover.is_seat and node.children]
    moves = {node.position: list(node.children)[:1] for node in nodes}
    for node in [*pair[0].line(), *pair[1].line()]:
        if node.parent and node.probability is None:
            moves[node.parent.position] = [node.move]
    moves[case.position] = [leaf.line()[0].move for leaf in pair]
    narrow = replace(case.keeping(moves), follows_turn=False)

    # The sizes differ, so that the two lines never tie.
    sizes = zip(narrow.tree().root.children.values(), (1, -2), strict=True)
    evaluations = {node.position: size for child, size in sizes for node in child.walk()}
    choices = set()
    for scale in (SMALL_SCALE, -SMALL_SCALE):
        answer = questioner.answer(replace(narrow, evaluations=evaluations, scale=scale))
        choices.add(answer and answer.observation.move)
    return len(choices) == 2 and None not in choices
