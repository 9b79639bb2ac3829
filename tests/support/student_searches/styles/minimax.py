"""Plain minimax, in comprehensions."""

from plyground_agents import Agent

DEPTH = 3


class Mine(Agent):
    def choose(self, turn):
        def minimax(position, depth):
            if not position.moves():
                return 10000 * position.utilities()[turn.seat]
            if depth == 0:
                return turn.game.evaluate(position) * (1 if turn.seat == 0 else -1)
            values = [minimax(position.play(move), depth - 1) for move in position.moves()]
            return max(values) if position.mover() == turn.seat else min(values)

        return max(turn.moves, key=lambda move: minimax(turn.position.play(move), DEPTH - 1))
