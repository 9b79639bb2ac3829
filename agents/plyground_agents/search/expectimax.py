"""Expectimax: average over what the opponent is likely to do, instead of fearing the worst."""

from statistics import fmean
from typing import NamedTuple

from plyground_agents.search.tree import Kind, Node, is_tie, observed
from plyground_games import Move


class Outlook(NamedTuple):
    expected: float  # Against the opponent that we model.
    guaranteed: float  # The minimax value, by which that opponent chooses when it is careful.


@observed
def expectimax(node: Node, epsilon: float = 1.0, /) -> Outlook:
    """The node's value against a MIN that moves at random with probability epsilon.

    Otherwise MIN makes one of its minimax-best moves. So epsilon 1 is the textbook's uniformly
    random opponent, and epsilon 0 gives the minimax value.
    """
    match node.kind:
        case Kind.LEAF:
            value = node.leaf_value()
            return Outlook(value, value)
        case Kind.MAX:
            moves = [expectimax(child, epsilon) for child in node.children()]
            return Outlook(
                expected=max(move.expected for move in moves),
                guaranteed=max(move.guaranteed for move in moves),
            )
        case Kind.MIN:
            moves = [expectimax(child, epsilon) for child in node.children()]
            guaranteed = min(move.guaranteed for move in moves)
            careless = fmean(move.expected for move in moves)
            careful = fmean(move.expected for move in moves if is_tie(move.guaranteed, guaranteed))
            return Outlook(epsilon * careless + (1 - epsilon) * careful, guaranteed)
        case Kind.CHANCE:
            rolls = [(p, expectimax(child, epsilon)) for p, child in node.chance_children()]
            return Outlook(
                expected=sum(p * roll.expected for p, roll in rolls),
                guaranteed=sum(p * roll.guaranteed for p, roll in rolls),
            )


def expectimax_moves(root: Node, epsilon: float = 1.0) -> dict[Move, float]:
    """The expected value of every move."""
    return {child.move: expectimax(child, epsilon).expected for child in root.children()}
