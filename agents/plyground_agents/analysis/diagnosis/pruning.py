"""Finds a cut that an agent was entitled to, under its own move order, and did not make."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import TreeNode
from plyground_agents.analysis.diagnosis.valuing import Kind, Range, Valuation, is_less
from plyground_agents.analysis.diagnosis.visits import Visit

UNBOUNDED = Range(-math.inf, math.inf)


@dataclass(frozen=True)
class CutRule:
    """Which cuts an agent must make."""

    cuts_ties: bool = False
    # An agent that chooses among equal moves searches each with a full window, for its exact value.
    passes_root_bound: bool = False
    cuts_leaves: bool = True  # False for one that has evaluated them all, to sort them.
    deepest_cut: float = math.inf  # In plies from the root.

    def is_due(self, kind: Kind, found: float, window: Range) -> bool:
        """Whether a node must be cut, once its best move so far is worth `found`."""
        if kind is Kind.CHANCE:
            return False
        low, high = (window.most, found) if kind is Kind.MAX else (found, window.least)
        return is_less(low, high) or (self.cuts_ties and math.isfinite(low) and low == high)

    def window_below(self, node: TreeNode, kind: Kind, found: float, window: Range) -> Range:
        """Return α and β for a node's next move. No bound holds across an average."""
        if kind is Kind.CHANCE or not (node.parent or self.passes_root_bound):
            return UNBOUNDED
        if kind is Kind.MAX:
            return Range(max(window.least, found), window.most)
        return Range(window.least, min(window.most, found))


class _Missed(Exception):
    def __init__(self, node: TreeNode) -> None:
        self.node = node


def missed_cut(visits: Visit, valuation: Valuation, rule: CutRule) -> TreeNode | None:
    """Return the first node that the agent searched after its parent should have been cut."""

    def replay(visit: Visit, node: TreeNode, window: Range) -> Range:
        if not node.children:
            value = valuation.value(node)
            return Range(value, value)
        kind, ranges = valuation.kind(node), dict.fromkeys(node.children, UNBOUNDED)
        found = -math.inf if kind is Kind.MAX else math.inf
        is_near_root = len(node.line()) <= rule.deepest_cut
        for below in visit.children:
            child = node.children[below.node.move]
            is_judged = child.children or rule.cuts_leaves or visit.has_repeats
            if is_judged and is_near_root and rule.is_due(kind, found, window):
                raise _Missed(child)
            proven = replay(below, child, rule.window_below(node, kind, found, window))
            ranges[child.move] = proven
            found = max(found, proven.least) if kind is Kind.MAX else min(found, proven.most)
        if kind is Kind.CHANCE and not valuation.is_coarse and UNBOUNDED in ranges.values():
            return UNBOUNDED
        return valuation.backed_up_range(node, list(ranges.values()))

    try:
        replay(visits, valuation.tree.root, UNBOUNDED)
    except _Missed as missed:
        return missed.node
    return None


def ever_prunes(answers: Sequence[Answer]) -> bool:
    """Whether the agent left out a leaf of any search, or left a move out of a second pass."""
    return any(map(_prunes, answers))


def _prunes(answer: Answer) -> bool:
    moves = [child for child in answer.tree.root.children.values() if child.children]
    if not answer.reaches_depth or any(child.position not in answer.expanded for child in moves):
        return False  # It took a shortcut, such as a move that wins at once.
    leaves = {leaf.position for leaf in answer.tree.leaves}
    if leaves - (answer.read_leaves or answer.generated):
        return True
    return any(
        len(visit.children) < len(answer.in_tree[visit.node].children)
        for visit in answer.visits.walk()
        if visit.has_repeats and visit.node.parent and visit.node in answer.in_tree
    )
