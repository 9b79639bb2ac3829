"""Measures a search tree before it is drawn, without growing it."""

import math
from dataclasses import replace
from typing import NamedTuple

from plyground_agents.analysis.orders import Order
from plyground_agents.analysis.question import Question
from plyground_agents.search.deepening import MAX_DEPTH
from plyground_agents.search.tree import Kind, Node, OutOfNodes

_MOST_VISITS = 100_000


class Size(NamedTuple):
    nodes: int
    leaves: int

    def holds(self, other: "Size | None") -> bool:
        return bool(other and other.nodes <= self.nodes and other.leaves <= self.leaves)


def tree_size(question: Question, depth: float) -> Size | None:
    """Pruned branches included. None if it has more nodes than are worth counting."""
    plain = replace(question, ordering=replace(question.ordering, order=Order.GIVEN))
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

    if depth == math.inf and question.game.traits.positions_recur:
        return None
    try:
        return size(plain.search(plain.seat, max_nodes=_MOST_VISITS).root(plain.position, depth))
    except (OutOfNodes, RecursionError):
        return None


def deepest_within(question: Question, most: Size) -> int:
    """For a tree that is larger than that as a whole."""
    depth = 0
    while depth < MAX_DEPTH and most.holds(tree_size(question, depth + 1)):
        depth += 1
    return depth
