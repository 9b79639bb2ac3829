"""Negamax that deepens, with a table of bounds that is kept in the module between turns."""

from math import inf

from plyground_agents import Agent, Report

DEPTH = 4
EXACT, LOWER, UPPER = range(3)
TABLE = {}


def negamax(game, position, side, depth, alpha, beta):
    first_alpha = alpha
    if position in TABLE:
        stored_depth, flag, stored = TABLE[position]
        if stored_depth >= depth:
            if flag == EXACT:
                return stored
            if flag == LOWER and stored >= beta:
                return stored
            if flag == UPPER and stored <= alpha:
                return stored
    if not position.moves():
        return 100000 * position.utilities()[side]
    if depth == 0:
        return game.evaluate(position) if side == 0 else -game.evaluate(position)
    best = -inf
    for move in position.moves():
        best = max(best, -negamax(game, position.play(move), 1 - side, depth - 1, -beta, -alpha))
        alpha = max(alpha, best)
        if alpha >= beta:
            break
    flag = UPPER if best <= first_alpha else LOWER if best >= beta else EXACT
    TABLE[position] = (depth, flag, best)
    return best


class Mine(Agent):
    def choose(self, turn):
        for depth in range(1, DEPTH + 1):
            best, best_move = -inf, None
            for move in turn.moves:
                child = turn.position.play(move)
                value = -negamax(turn.game, child, 1 - turn.seat, depth - 1, -inf, -best)
                if value > best:
                    best, best_move = value, move
        turn.report = Report(best, DEPTH)
        return best_move
