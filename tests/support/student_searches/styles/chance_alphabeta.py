"""Alpha-beta that starts again with a full window below each chance node."""

from math import inf

from plyground_agents import Agent
from plyground_games import Mover

DEPTH = 3


class Mine(Agent):
    def choose(self, turn):
        self.game, self.me = turn.game, turn.seat
        best, best_move = -inf, None
        for move in turn.moves:
            value = self.search(turn.position.play(move), DEPTH - 1, best, inf)
            if value > best:
                best, best_move = value, move
        return best_move

    def search(self, state, depth, alpha, beta):
        mover = state.mover()
        if mover is Mover.NOBODY:
            return 1000 * state.utilities()[self.me]
        if mover is Mover.CHANCE:
            rolls = self.game.chances(state)
            return sum(p * self.search(state.play(roll), depth, -inf, inf) for roll, p in rolls)
        if depth == 0:
            return self.game.evaluate(state) * (1 if self.me == 0 else -1)
        best = -inf if mover == self.me else inf
        for move in state.moves():
            value = self.search(state.play(move), depth - 1, alpha, beta)
            if mover == self.me:
                best, alpha = max(best, value), max(alpha, value)
            else:
                best, beta = min(best, value), min(beta, value)
            if alpha >= beta:
                break
        return best
