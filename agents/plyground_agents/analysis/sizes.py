"""Measures a search tree before it is drawn, without building the tree."""

import math
from dataclasses import replace
from typing import NamedTuple

from plyground_agents.analysis.orders import Order
from plyground_agents.analysis.problem import SearchProblem
from plyground_agents.search.deepening import MAX_DEPTH
from plyground_agents.search.tree import Kind, Node, OutOfNodes

_MOST_VISITS = 100_000


class Size(NamedTuple):
    nodes: int
    leaves: int

    def holds(self, other: "Size | None") -> bool:
        return bool(other and other.nodes <= self.nodes and other.leaves <= self.leaves)


def tree_size(problem: SearchProblem, depth: float) -> Size | None:
    """The size of the whole tree, pruned branches included, or None if it is too large to count."""
    unordered = replace(problem, ordering=replace(problem.ordering, order=Order.GIVEN))
    known: dict[object, Size] = {}

    def size(node: Node) -> Size:
        key = (node.position, node.depth)
        if node.kind is Kind.LEAF:
            return Size(1, 1)
        if key not in known:
            is_chance = node.kind is Kind.CHANCE
            children = (c for _, c in node.chance_children()) if is_chance else node.children()
            below = [size(child) for child in children]
            known[key] = Size(1 + sum(s.nodes for s in below), sum(s.leaves for s in below))
        return known[key]

    if depth == math.inf and problem.game.traits.positions_recur:
        return None
    search = unordered.search(problem.seat, max_nodes=_MOST_VISITS)
    try:
        return size(search.root(problem.position, depth))
    except (OutOfNodes, RecursionError):
        return None


def deepest_within(problem: SearchProblem, most: Size) -> int:
    """The greatest depth at which the tree is no larger than `most`."""
    depth = 0
    while depth < MAX_DEPTH and most.holds(tree_size(problem, depth + 1)):
        depth += 1
    return depth
