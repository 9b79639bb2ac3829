"""Expectimax: average over what the opponent is likely to do, instead of assuming the worst."""

from statistics import fmean
from typing import NamedTuple

from plyground_agents.search.tree import Kind, Node, expected_value, is_tie, observed
from plyground_games import Move


class ExpectimaxValue(NamedTuple):
    expected: float  # Against the modelled opponent.
    guaranteed: float  # The minimax value, which decides the opponent's non-random moves.


@observed
def expectimax(node: Node, epsilon: float = 1.0, /) -> ExpectimaxValue:
    """The node's value against a MIN that moves at random with probability epsilon.

    Otherwise MIN makes one of its minimax-best moves. So epsilon 1 is the textbook's uniformly
    random opponent, and epsilon 0 gives the minimax value.
    """
    match node.kind:
        case Kind.LEAF:
            value = node.leaf_value()
            return ExpectimaxValue(value, value)
        case Kind.MAX:
            moves = [expectimax(child, epsilon) for child in node.children()]
            return ExpectimaxValue(
                expected=max(move.expected for move in moves),
                guaranteed=max(move.guaranteed for move in moves),
            )
        case Kind.MIN:
            moves = [expectimax(child, epsilon) for child in node.children()]
            guaranteed = min(move.guaranteed for move in moves)
            random_play = fmean(move.expected for move in moves)
            best_moves = [move for move in moves if is_tie(move.guaranteed, guaranteed)]
            best_play = fmean(move.expected for move in best_moves)
            return ExpectimaxValue(epsilon * random_play + (1 - epsilon) * best_play, guaranteed)
        case Kind.CHANCE:
            rolls = [(p, expectimax(child, epsilon)) for p, child in node.chance_children()]
            return ExpectimaxValue(
                expected=expected_value((p, roll.expected) for p, roll in rolls),
                guaranteed=expected_value((p, roll.guaranteed) for p, roll in rolls),
            )


def expectimax_moves(root: Node, epsilon: float = 1.0) -> dict[Move, float]:
    """The expected value of every move."""
    return {child.move: expectimax(child, epsilon).expected for child in root.children()}
