"""Alpha-beta with max_value and min_value, fail-soft, with a Report."""

import math

from plyground_agents import Agent, Report

DEPTH = 3
WIN = 100000


class Mine(Agent):
    def choose(self, turn):
        self.game, self.me = turn.game, turn.seat
        best, best_move = -math.inf, turn.moves[0]
        for move in turn.moves:
            value = self.min_value(turn.position.play(move), DEPTH - 1, best, math.inf)
            if value > best:
                best, best_move = value, move
        turn.report = Report(value=best, depth=DEPTH)
        return best_move

    def max_value(self, state, depth, alpha, beta):
        if depth == 0 or not state.moves():
            return self.score(state)
        v = -math.inf
        for move in state.moves():
            v = max(v, self.min_value(state.play(move), depth - 1, alpha, beta))
            if v >= beta:
                return v
            alpha = max(alpha, v)
        return v

    def min_value(self, state, depth, alpha, beta):
        if depth == 0 or not state.moves():
            return self.score(state)
        v = math.inf
        for move in state.moves():
            v = min(v, self.max_value(state.play(move), depth - 1, alpha, beta))
            if v <= alpha:
                return v
            beta = min(beta, v)
        return v

    def score(self, state):
        if not state.moves():
            return WIN * state.utilities()[self.me]
        estimate = self.game.evaluate(state)
        return estimate if self.me == 0 else -estimate
