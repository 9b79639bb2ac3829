"""Alpha-beta: minimax, skipping the moves that cannot change the answer.

With more than two seats it is paranoid: every other seat is MIN.
"""

import math

from plyground_agents.search.tree import Kind, Node, just_under, observed
from plyground_games import Move


@observed
def alphabeta(node: Node, alpha: float = -math.inf, beta: float = math.inf, /) -> float:
    """The node's minimax value, if that lies strictly between alpha and beta.

    Higher up the tree, MAX is already sure of alpha and MIN of beta, so play comes here only
    if the value is between the two. Otherwise a bound will do: a result of at most alpha is
    an upper bound on the value, and one of at least beta is a lower bound.
    """
    if node.kind is Kind.LEAF:
        return node.leaf_value()
    if node.kind is Kind.CHANCE:
        return _star1(node, alpha, beta)

    best = -math.inf if node.kind is Kind.MAX else math.inf
    for child in node.ordered_children():
        value = alphabeta(child, alpha, beta)
        if node.kind is Kind.MAX:
            best = max(best, value)
            alpha = max(alpha, best)
        else:
            best = min(best, value)
            beta = min(beta, best)
        if alpha >= beta:
            # The other player will avoid this node, whatever its remaining moves are worth.
            node.record_good_move(child)
            break
    return best


def _star1(node: Node, alpha: float, beta: float) -> float:
    """Average a chance node's outcomes, and stop once the average must lie outside the window.

    This is the Star1 algorithm. It can stop early only if the game bounds its utilities.
    """
    lowest, highest, _ = node.search.bounds[node.search.seat]
    seen, unseen = 0.0, 1.0  # The weighted sum so far, and the probability that is left.
    for chance, child in node.chance_children():
        unseen -= chance
        at_least, at_most = (unseen * lowest, unseen * highest) if unseen > 1e-9 else (0, 0)
        too_low, too_high = (alpha - seen - at_most) / chance, (beta - seen - at_least) / chance
        value = alphabeta(child, too_low, too_high)
        seen += chance * value
        if value <= too_low:
            return min(seen + at_most, alpha)  # The `min` and `max` only undo rounding.
        if value >= too_high:
            return max(seen + at_least, beta)
    return seen


def alphabeta_moves(root: Node) -> dict[Move, float]:
    """The value of every best move, and for each other move an upper bound below that."""
    values = {}
    best = -math.inf
    for child in root.ordered_children():
        # With alpha just under the best so far, a tie gets its exact value and not a bound.
        value = alphabeta(child, just_under(best), math.inf)
        values[child.move] = value
        if value > best:
            best, best_child = value, child
    root.record_good_move(best_child)
    return values
