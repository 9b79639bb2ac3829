"""Alpha-beta that cuts only on `>` and `<`, and so can choose at random among equal moves."""

import random

from plyground_agents import Agent
from plyground_games import Mover

DEPTH = 3


class Mine(Agent):
    def choose(self, turn):
        self.turn = turn
        best, best_moves = float("-inf"), []
        for move in turn.moves:
            value = self.value(turn.position.play(move), DEPTH - 1, best, float("inf"))
            if value > best:
                best, best_moves = value, [move]
            elif value == best:
                best_moves.append(move)
        return random.choice(best_moves)

    def value(self, position, depth, alpha, beta):
        me = self.turn.seat
        if position.mover() is Mover.NOBODY:
            return 1e6 * position.utilities()[me]
        if depth <= 0:
            return self.turn.game.evaluate(position) * (1 if me is Mover.FIRST else -1)
        if position.mover() is me:
            v = float("-inf")
            for move in position.moves():
                v = max(v, self.value(position.play(move), depth - 1, alpha, beta))
                if v > beta:
                    break
                alpha = max(alpha, v)
            return v
        v = float("inf")
        for move in position.moves():
            v = min(v, self.value(position.play(move), depth - 1, alpha, beta))
            if v < alpha:
                break
            beta = min(beta, v)
        return v
