"""Fail-hard negamax in a closure, with whole numbers for infinity."""

from plyground_agents import Agent

DEPTH = 3
BIG = 999999


class Mine(Agent):
    def choose(self, turn):
        def search(pos, side, alpha, beta, ply):
            if len(pos.moves()) == 0:
                return pos.utilities()[side] * 50000
            if ply == DEPTH:
                return turn.game.evaluate(pos) * (1 - 2 * side)
            for m in pos.moves():
                score = -search(pos.play(m), 1 - side, -beta, -alpha, ply + 1)
                if score >= beta:
                    return beta
                if score > alpha:
                    alpha = score
            return alpha

        best_score, best = -BIG, None
        for m in turn.moves:
            score = -search(turn.position.play(m), 1 - turn.seat, -BIG, -best_score, 1)
            if score > best_score:
                best_score, best = score, m
        return best
