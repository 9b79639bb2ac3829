"""Alpha-beta that deepens until its time is up, and drops the unfinished depth."""

import math
import time

from plyground_agents import Agent, Report


class Timeout(Exception):
    pass


class Mine(Agent):
    def choose(self, turn):
        self.game, self.me = turn.game, turn.seat
        self.stop_at = time.time() + min(1, turn.time_left * 0.5)
        move = turn.moves[0]
        try:
            for depth in range(1, 65):
                value, move = self.search(turn.position, depth, -math.inf, math.inf)
                turn.report = Report(value, depth)
        except Timeout:
            pass
        return move

    def search(self, position, depth, alpha, beta):
        if time.time() > self.stop_at:
            raise Timeout
        if not position.moves():
            return 99999 * position.utilities()[self.me], None
        if depth == 0:
            value = self.game.evaluate(position)
            return (-value if self.me else value), None
        is_mine = position.mover() == self.me
        best, best_move = (-math.inf if is_mine else math.inf), None
        for move in position.moves():
            value, _ = self.search(position.play(move), depth - 1, alpha, beta)
            if is_mine and value > best:
                best, best_move, alpha = value, move, max(alpha, value)
            if not is_mine and value < best:
                best, best_move, beta = value, move, min(beta, value)
            if alpha >= beta:
                break
        return best, best_move
