"""Alpha-beta as one function with a flag, which returns a value and a move."""

from plyground_agents import Agent

DEPTH = 3
INF = float("inf")


def alphabeta(game, board, depth, alpha, beta, maximizing):
    if not board.moves():
        return board.utilities()[0] * 1000000, None
    if depth == 0:
        return game.evaluate(board), None
    best_move = None
    if maximizing:
        max_eval = -INF
        for move in board.moves():
            score, _ = alphabeta(game, board.play(move), depth - 1, alpha, beta, False)
            if score > max_eval:
                max_eval, best_move = score, move
            alpha = max(alpha, score)
            if beta <= alpha:
                break
        return max_eval, best_move
    min_eval = INF
    for move in board.moves():
        score, _ = alphabeta(game, board.play(move), depth - 1, alpha, beta, True)
        if score < min_eval:
            min_eval, best_move = score, move
        beta = min(beta, score)
        if beta <= alpha:
            break
    return min_eval, best_move


class Mine(Agent):
    def choose(self, turn):
        _, move = alphabeta(turn.game, turn.position, DEPTH, -INF, INF, turn.seat == 0)
        return move
