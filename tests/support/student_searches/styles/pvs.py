"""Principal variation search, which tries each later move with a null window first."""

from math import inf

from plyground_agents import Agent

DEPTH = 3


class Mine(Agent):
    def choose(self, turn):
        self.game = turn.game
        return self.pvs(turn.position, DEPTH, -inf, inf, 1 if turn.seat == 0 else -1)[1]

    def pvs(self, node, depth, alpha, beta, color):
        if not node.moves():
            return color * 100000 * node.utilities()[0], None
        if depth == 0:
            return color * self.game.evaluate(node), None
        best_move = None
        for i, move in enumerate(node.moves()):
            child = node.play(move)
            if i == 0:
                score = -self.pvs(child, depth - 1, -beta, -alpha, -color)[0]
            else:
                score = -self.pvs(child, depth - 1, -alpha - 0.001, -alpha, -color)[0]
                if alpha < score < beta:
                    score = -self.pvs(child, depth - 1, -beta, -alpha, -color)[0]
            if score > alpha:
                alpha, best_move = score, move
            if alpha >= beta:
                break
        return alpha, best_move
