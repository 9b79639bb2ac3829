"""Fail-soft negamax, which prefers quicker wins and counts its nodes."""

from math import inf

from plyground_agents import Agent, Report

DEPTH = 3


class Mine(Agent):
    def choose(self, turn):
        self.game, self.nodes = turn.game, 0
        color = 1 if turn.seat == 0 else -1
        alpha, choice = -inf, turn.moves[0]
        for move in turn.moves:
            score = -self.negamax(turn.position.play(move), DEPTH - 1, -inf, -alpha, -color)
            if score > alpha:
                alpha, choice = score, move
        turn.report = Report(alpha, DEPTH, self.nodes)
        return choice

    def negamax(self, node, depth, alpha, beta, color):
        self.nodes += 1
        moves = node.moves()
        if not moves:
            return color * node.utilities()[0] * (10000 + depth)
        if depth == 0:
            return color * self.game.evaluate(node)
        best = -inf
        for move in moves:
            best = max(best, -self.negamax(node.play(move), depth - 1, -beta, -alpha, -color))
            alpha = max(alpha, best)
            if alpha >= beta:
                break
        return best
