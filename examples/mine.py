from plyground_agents import Agent


class Mine(Agent):
    def choose(self, turn):
        def promise(move):  # A win if it is one, or else how good the position looks.
            after = turn.position.play(move)
            if not after.moves():
                return 1000 * after.utilities()[turn.seat]
            return turn.game.evaluate(after) * (1, -1)[turn.seat]

        return max(turn.moves, key=promise)
