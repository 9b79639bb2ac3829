"""The opponent that `plyground check` sets against an agent."""

import time

from plyground_agents.agent import Agent, Resign, Turn
from plyground_agents.builtin.searches import AlphaBetaAgent
from plyground_agents.search.tree import has_evaluation
from plyground_games import Move

_PATIENCE_SECONDS = 10
_OWN_SECONDS = 2  # Of thought in a match. After that, it moves at random.


class SparringPartner(Agent):
    """Blocks, and puts off winning, since most faults show late in a match.

    It resigns a match that drags, so that a check is brief even for an agent that takes its time.
    """

    def __init__(self) -> None:
        self._search = AlphaBetaAgent(depth=2)
        self._began: float | None = None
        self._cpu_at_first = time.process_time()

    def choose(self, turn: Turn) -> Move:
        self._began = self._began or time.monotonic()
        if time.monotonic() - self._began > _PATIENCE_SECONDS:
            raise Resign
        is_spent = time.process_time() - self._cpu_at_first > _OWN_SECONDS
        game = turn.game
        if is_spent or game is None or self._search.refusal(game) or not has_evaluation(game):
            return turn.rng.choice(turn.moves)
        going_on = [move for move in turn.moves if turn.position.play(move).moves()]
        best = self._search.choose(turn)
        return best if best in going_on or not going_on else turn.rng.choice(going_on)
