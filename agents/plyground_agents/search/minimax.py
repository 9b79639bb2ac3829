"""Minimax: assume that the opponent always makes the move that is worst for MAX."""

from plyground_agents.search.tree import Kind, Node, expected_value, observed
from plyground_games import Move


@observed
def minimax(node: Node) -> float:
    """The value that MAX can guarantee. With chance nodes, this is expectiminimax."""
    match node.kind:
        case Kind.LEAF:
            return node.leaf_value()
        case Kind.MAX:
            return max(minimax(child) for child in node.children())
        case Kind.MIN:
            return min(minimax(child) for child in node.children())
        case Kind.CHANCE:
            rolls = [(p, minimax(child)) for p, child in node.chance_children()]
            return expected_value(rolls)


def minimax_moves(root: Node) -> dict[Move, float]:
    """The value of every move."""
    return {child.move: minimax(child) for child in root.children()}
