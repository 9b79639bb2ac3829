"""Game-tree searches. Each algorithm is one function from a `Node` to its value."""

from plyground_agents.search.alphabeta import alphabeta, alphabeta_moves
from plyground_agents.search.deepening import Analysis, Budget, deepen
from plyground_agents.search.expectimax import expectimax, expectimax_moves
from plyground_agents.search.maxn import maxn, maxn_moves
from plyground_agents.search.minimax import minimax, minimax_moves
from plyground_agents.search.tree import Kind, Node, Search

__all__ = [
    "Analysis",
    "Budget",
    "Kind",
    "Node",
    "Search",
    "alphabeta",
    "alphabeta_moves",
    "deepen",
    "expectimax",
    "expectimax_moves",
    "maxn",
    "maxn_moves",
    "minimax",
    "minimax_moves",
]
