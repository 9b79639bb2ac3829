"""Alpha-beta: minimax, skipping the moves that cannot change the answer."""

import math

from plyground_agents.search.tree import Kind, Node
from plyground_games import Move


def alphabeta(node: Node, alpha: float = -math.inf, beta: float = math.inf) -> float:
    """The node's minimax value, if that lies strictly between alpha and beta.

    Higher up the tree, MAX is already sure of alpha and MIN of beta, so play comes here only
    if the value is between the two. Otherwise a bound will do: a result of at most alpha is
    an upper bound on the value, and one of at least beta is a lower bound.
    """
    if node.kind is Kind.LEAF:
        return node.leaf_value()
    if node.kind is Kind.CHANCE:
        # An average needs exact values, so each outcome starts with an unbounded window.
        return sum(chance * alphabeta(child) for chance, child in node.chance_children())

    best = -math.inf if node.kind is Kind.MAX else math.inf
    for child in node.promising_children():
        value = alphabeta(child, alpha, beta)
        if node.kind is Kind.MAX:
            best = max(best, value)
            alpha = max(alpha, best)
        else:
            best = min(best, value)
            beta = min(beta, best)
        if alpha >= beta:
            # The other player will avoid this node, whatever its remaining moves are worth.
            node.remember(child)
            break
    return best


def alphabeta_moves(root: Node) -> dict[Move, float]:
    """The value of every best move, and for each other move an upper bound below that."""
    values = {}
    best = -math.inf
    for child in root.promising_children():
        # With alpha just under the best so far, a tie gets its exact value and not a bound.
        values[child.move] = value = alphabeta(child, alpha=math.nextafter(best, -math.inf))
        if value > best:
            best, best_child = value, child
    root.remember(best_child)
    return values
