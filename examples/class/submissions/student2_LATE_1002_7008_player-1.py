from tactics import wins

from plyground_agents import Agent


class Careful(Agent):
    def choose(self, turn):
        safe = [move for move in turn.moves if not wins(turn.position.play(move))]
        return turn.rng.choice(wins(turn.position) or safe or turn.moves)
