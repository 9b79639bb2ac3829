from plyground_agents import Agent
from plyground_agents.search import Budget, alphabeta_moves, deepen


class Borrower(Agent):
    def choose(self, turn):
        return deepen(alphabeta_moves, turn.game, turn.position, Budget(depth=6)).best_moves[0]
