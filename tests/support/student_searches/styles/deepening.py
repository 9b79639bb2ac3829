"""Negamax that deepens a ply at a time, and tries the last depth's best move first."""

import math

from plyground_agents import Agent, Report

DEPTH = 3


class Mine(Agent):
    def choose(self, turn):
        self.game = turn.game
        moves = list(turn.moves)
        for depth in range(1, DEPTH + 1):
            best, best_move = -math.inf, moves[0]
            for move in moves:
                child = turn.position.play(move)
                value = -self.search(child, 1 - turn.seat, depth - 1, -math.inf, -best)
                if value > best:
                    best, best_move = value, move
            moves.remove(best_move)
            moves.insert(0, best_move)
        turn.report = Report(value=best, depth=depth)
        return best_move

    def search(self, position, player, depth, alpha, beta):
        if not position.moves():
            return position.utilities()[player] * 1e9
        if depth == 0:
            return self.game.evaluate(position) * (-1) ** player
        best = -math.inf
        for move in position.moves():
            value = -self.search(position.play(move), 1 - player, depth - 1, -beta, -alpha)
            best = max(best, value)
            alpha = max(alpha, value)
            if alpha >= beta:
                break
        return best
