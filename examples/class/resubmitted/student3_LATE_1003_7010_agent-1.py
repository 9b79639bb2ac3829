from plyground_agents import Agent


class Middle(Agent):
    def choose(self, turn):
        return turn.moves[len(turn.moves) // 2]
