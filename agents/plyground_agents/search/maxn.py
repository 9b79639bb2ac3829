"""Max-n: each seat has a utility of its own, and picks the utilities that it likes best."""

import math

from plyground_agents.search.tree import (
    Kind,
    Node,
    Utilities,
    expected_value,
    is_tie,
    just_under,
    observed,
)
from plyground_games import Move, Mover
from plyground_games.seats import MAX_SEATS

NO_GUARANTEE: Utilities = (-math.inf,) * MAX_SEATS


@observed
def maxn(node: Node, guaranteed: Utilities = NO_GUARANTEE, /) -> Utilities:
    """Every seat's utility under best play, where a tie goes to the first best move.

    `guaranteed` is what each seat can get by avoiding this node. A result that gives a seat no
    more than that may be inexact, since play will not come here.
    """
    if node.kind is Kind.LEAF:
        return node.leaf_values()
    search = node.search
    if node.kind is Kind.CHANCE:
        rolls = [(p, maxn(child, NO_GUARANTEE)) for p, child in node.chance_children()]
        return tuple(expected_value((p, roll[seat]) for p, roll in rolls) for seat in search.seats)

    me, highest = node.mover, search.bounds[node.mover].highest
    theirs, shared = rivals_claim(node, guaranteed)
    best = NO_GUARANTEE
    for child in node.children():
        # A deep cut is sound only between two seats in a zero-sum game. In any other, a result
        # that a seat further up would reject can still sway the choice of a seat in between.
        is_sound = search.is_strictly_competitive or child.mover is me
        inherited = guaranteed if is_sound else NO_GUARANTEE
        utilities = maxn(child, _with(inherited, me, max(guaranteed[me], best[me])))
        if utilities[me] > best[me] and not is_tie(utilities[me], best[me]):
            best = utilities
        if best[me] >= highest:
            break  # An immediate cut: no move can be better.
        if theirs >= shared - best[me]:
            break  # A shallow cut: too little is left for the rival to come here.
    return best


def rivals_claim(node: Node, guaranteed: Utilities) -> tuple[float, float]:
    """What the rival can get elsewhere, and the most that it and the mover can get together.

    The rival is the last other seat to have chosen. No third seat has a guarantee.
    """
    totals = node.search.totals_with[node.mover]
    rival = max(totals, key=guaranteed.__getitem__)
    return guaranteed[rival], totals[rival]


def maxn_moves(root: Node) -> dict[Move, float]:
    """The mover's utility after every best move, and something lower for each other move."""
    values: dict[Move, float] = {}
    for child in root.children():
        best = just_under(max(values.values(), default=-math.inf))
        values[child.move] = maxn(child, _with(NO_GUARANTEE, root.mover, best))[root.mover]
    return values


def _with(utilities: Utilities, seat: Mover, own: float) -> Utilities:
    changed = list(utilities)
    changed[seat] = own
    return tuple(changed)
