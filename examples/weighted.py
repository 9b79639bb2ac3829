import operator

from plyground_agents import Agent
from plyground_agents.search import Budget, alphabeta_moves, deepen


class Weighted(Agent):
    """Searches with Connect Four's own features. Their weights and the depth are options."""

    games = ("connect4",)

    def __init__(self, threes=5.0, twos=1.0, middle=2.0, depth=2):
        self.weights = (threes, twos, middle)
        self.budget = Budget(depth=depth)

    def choose(self, turn):
        def evaluate(position):  # From the first seat's side, as the features are.
            return sum(map(operator.mul, self.weights, turn.game.features(position)))

        found = deepen(alphabeta_moves, turn.game, turn.position, self.budget, evaluate=evaluate)
        return turn.rng.choice(found.best_moves)
