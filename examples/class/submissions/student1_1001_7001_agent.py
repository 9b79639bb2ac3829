from plyground_agents import Agent


class Negamax(Agent):
    def choose(self, turn):
        def value(position, depth):
            """For the seat that has just moved."""
            if not position.moves():
                return 1000 * max(position.utilities())
            if depth == 0:
                return turn.game.evaluate(position) * (1 if position.mover() else -1)
            return -max(value(position.play(move), depth - 1) for move in position.moves())

        return max(turn.moves, key=lambda move: value(turn.position.play(move), 2))
