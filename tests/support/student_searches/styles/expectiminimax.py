"""Minimax with chance nodes, which do not count as plies."""

from plyground_agents import Agent, Report
from plyground_games import Mover

DEPTH = 3
WIN = 1000


class Mine(Agent):
    def choose(self, turn):
        self.game, self.me = turn.game, turn.seat
        scores = {move: self.value(turn.position.play(move), DEPTH - 1) for move in turn.moves}
        best = max(scores, key=scores.get)
        turn.report = Report(scores[best], DEPTH)
        return best

    def value(self, state, depth):
        if state.mover() == Mover.NOBODY:
            return WIN * state.utilities()[self.me]
        if state.mover() == Mover.CHANCE:
            total = 0
            for roll, p in self.game.chances(state):
                total += p * self.value(state.play(roll), depth)
            return total
        if depth <= 0:
            return self.estimate(state)
        values = [self.value(state.play(move), depth - 1) for move in state.moves()]
        if state.mover() == self.me:
            return max(values)
        return min(values)

    def estimate(self, state):
        points = self.game.evaluate(state)
        return points if self.me == Mover.FIRST else -points
