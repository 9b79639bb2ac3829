from plyground_agents.builtin import AlphaBetaAgent


class Borrowed(AlphaBetaAgent):
    pass
