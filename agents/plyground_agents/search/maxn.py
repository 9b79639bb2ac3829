"""Max-n: each seat has a utility of its own, and picks the pair that it likes best."""

import math

from plyground_agents.search.tree import Kind, Node, Pair, is_tie, just_under, observed
from plyground_games import Move, Mover

NO_GUARANTEE: Pair = (-math.inf, -math.inf)


@observed
def maxn(node: Node, guaranteed: Pair = NO_GUARANTEE, /) -> Pair:
    """Both seats' utilities under best play, where a tie goes to the first best move.

    `guaranteed` is what each seat can get by avoiding this node. A result that gives a seat no
    more than that may be inexact, since play will not come here.
    """
    if node.kind is Kind.LEAF:
        return node.leaf_values()
    if node.kind is Kind.CHANCE:
        rolls = [(p, maxn(child, NO_GUARANTEE)) for p, child in node.chance_children()]
        first, second = (sum(p * pair[seat] for p, pair in rolls) for seat in (0, 1))
        return first, second

    me, bounds = node.mover, node.search.bounds[node.mover]
    best = NO_GUARANTEE
    for child in node.children():
        mine, theirs = max(guaranteed[me], best[me]), guaranteed[me.other]
        # A deep cut is sound only in a zero-sum game. In any other, a pair that a seat further
        # up would reject can still sway the choice of the seat in between.
        if child.mover is not me and not node.search.is_zero_sum:
            theirs = -math.inf
        pair = maxn(child, _pair(me, mine, theirs))
        if pair[me] > best[me] and not is_tie(pair[me], best[me]):
            best = pair
        if best[me] >= bounds.highest:
            break  # An immediate cut: no move can be better.
        if guaranteed[me.other] >= bounds.total - best[me]:
            break  # A shallow cut: too little is left for the other seat to come here.
    return best


def maxn_moves(root: Node) -> dict[Move, float]:
    """The mover's utility after every best move, and something lower for each other move."""
    values: dict[Move, float] = {}
    for child in root.children():
        best = just_under(max(values.values(), default=-math.inf))
        values[child.move] = maxn(child, _pair(root.mover, best, -math.inf))[root.mover]
    return values


def _pair(seat: Mover, own: float, other: float) -> Pair:
    return (own, other) if seat is Mover.FIRST else (other, own)
