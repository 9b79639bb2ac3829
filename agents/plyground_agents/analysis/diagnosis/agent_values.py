"""The values that an agent's functions returned, and whether they agree with each other."""

import math
from itertools import takewhile

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import TreeNode
from plyground_agents.analysis.diagnosis.valuing import Kind, Valuation, weights_at
from plyground_agents.analysis.diagnosis.visits import Visit
from plyground_games import Mover


class AgentValues:
    """Values by node, turned to the agent's own seat if it searches by negamax."""

    def __init__(self, answer: Answer, valuation: Valuation) -> None:
        self._valuation, self._seat = valuation, answer.case.seat
        visits = [visit for visit in answer.visits.walk() if visit.node in answer.in_tree]
        # With dice, most of a negamax search's nodes have the same mover as their children.
        turning = [visit for visit in visits if _changes_seat(visit)]
        self.is_negamax = sum(map(_negamax_vote, turning)) > 0
        self.by_node: dict[TreeNode, float] = {}
        for visit in visits:
            node, value = answer.in_tree[visit.node], visit.node.value
            if value is not None:
                self.by_node[node] = -value if self._is_negated(node) else value
        # Some searches keep the first seat's values throughout, and minimize as the second seat.
        is_second = self._seat is Mover.SECOND and not self.is_negamax
        self.is_for_first_seat = is_second and self._seems_to_minimize(answer)
        if self.is_for_first_seat:
            self.by_node = {node: -value for node, value in self.by_node.items()}

    def has_wrong_sign(self, leaf: TreeNode) -> bool:
        return self.by_node.get(leaf, 0) * self._valuation.value(leaf) < 0

    def outranking_estimate(self, leaf: TreeNode) -> float | None:
        """Return an estimate that the agent puts beyond this leaf, if this is a win or a loss."""
        right = self._valuation.value(leaf)
        if leaf not in self.by_node or math.isfinite(right):
            return None
        sign = math.copysign(1, right)
        estimates = [
            v for node, v in self.by_node.items() if not (node.children or node.is_finished)
        ]
        return next((v for v in estimates if sign * v >= sign * self.by_node[leaf]), None)

    def expected_instead(self, node: TreeNode) -> float | None:
        """Return what the agent's values of a node's children come to, if it returned another."""
        kind, returned = self._valuation.kind(node), self.by_node.get(node)
        values = [self.by_node[child] for child in node.children.values() if child in self.by_node]
        if returned is None or not values:
            return None
        if kind is Kind.CHANCE:
            if len(values) < len(node.children):
                return None
            expected = self._valuation.model.average(values, weights_at(node))
        else:
            expected = max(values) if kind is Kind.MAX else min(values)
            earlier = takewhile(lambda other: other is not node, self.by_node)
            bounds = [self.by_node[other] for other in earlier if other not in node.line()]
            if returned not in values and (returned in bounds or math.isinf(returned)):
                return None  # It is α or β, which a search may return in place of a bound.
        is_same = math.isnan(expected) or math.isclose(
            returned, expected, rel_tol=1e-3, abs_tol=1e-9
        )
        return None if is_same else expected

    def _seems_to_minimize(self, answer: Answer) -> bool:
        """Whether the agent takes the least value at its own nodes, and the largest at others."""
        taken = dict(self.by_node)
        if answer.chosen in taken:
            taken[answer.tree.root] = taken[answer.chosen]
        votes = 0
        for node, value in taken.items():
            below = [taken[child] for child in node.children.values() if child in taken]
            if below and node.mover.is_seat:
                takes_least = (value == min(below)) - (value == max(below))
                votes += takes_least if node.mover is self._seat else -takes_least
        signs = [taken[node] * self._valuation.value(node) for node in taken if not node.children]
        wrong, right = sum(sign < 0 for sign in signs), sum(sign > 0 for sign in signs)
        if right and not wrong:
            return False
        return votes > 0 if votes else wrong > right

    def _is_negated(self, node: TreeNode) -> bool:
        if not self.is_negamax or not node.parent:
            return False
        if node.mover.is_seat:
            return node.mover is not self._seat
        is_parent_negated = self._is_negated(node.parent)
        return not is_parent_negated if node.is_finished else is_parent_negated


def _changes_seat(visit: Visit) -> bool:
    mover = visit.node.position.mover()
    below = {child.node.position.mover() for child in visit.children}
    return mover.is_seat and not below & {mover} and below != {Mover.CHANCE}


def _negamax_vote(visit: Visit) -> int:
    """1 if a node's value is a child's negated, -1 if it is a child's own, or else 0."""
    value, below = (
        visit.node.value,
        [
            child.node.value
            for child in visit.children
            if child.node.position.mover() is not Mover.CHANCE
        ],
    )
    return 0 if value is None else (-value in below) - (value in below)
