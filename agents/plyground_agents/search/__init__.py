"""Game-tree searches: give `deepen` one of the `*_moves` functions, and a `Budget`."""

from plyground_agents.search.alphabeta import alphabeta_moves
from plyground_agents.search.deepening import Analysis, Budget, deepen
from plyground_agents.search.evaluations import load_evaluation
from plyground_agents.search.expectimax import expectimax_moves
from plyground_agents.search.maxn import maxn_moves
from plyground_agents.search.minimax import minimax_moves

__all__ = [
    "Analysis",
    "Budget",
    "alphabeta_moves",
    "deepen",
    "expectimax_moves",
    "load_evaluation",
    "maxn_moves",
    "minimax_moves",
]
