"""The opponent that `plyground check` plays against an agent."""

import time

from plyground_agents.agent import Agent, Resign, Turn
from plyground_agents.builtin.searches import AlphaBetaAgent
from plyground_agents.search.tree import has_evaluation
from plyground_games import Move

_RESIGN_AFTER_SECONDS = 10
_SEARCH_SECONDS = 2  # After this much CPU time in a match, it moves at random.


class SparringPartner(Agent):
    """Blocks threats and delays winning, since most faults show late in a match.

    It resigns a long match, so that a check is brief even for a slow agent.
    """

    max_seats = 8  # A plain number, since this file is read like any user's.

    def __init__(self) -> None:
        self._search = AlphaBetaAgent(depth=2)
        self._began: float | None = None
        self._cpu_at_start = time.process_time()

    def choose(self, turn: Turn) -> Move:
        self._began = self._began or time.monotonic()
        if time.monotonic() - self._began > _RESIGN_AFTER_SECONDS:
            raise Resign
        is_spent = time.process_time() - self._cpu_at_start > _SEARCH_SECONDS
        game = turn.game
        if game and not game.lists_moves:
            if not game.can_offer_moves:
                raise Resign
            return game.random_move(turn.position, turn.seat, turn.rng)
        if is_spent or game is None or self._search.refusal(game) or not has_evaluation(game):
            return turn.rng.choice(turn.moves)
        if game.traits.simultaneous or game.traits.seats > 2:
            return turn.rng.choice(turn.moves)
        non_final = [move for move in turn.moves if turn.position.play(move).moves()]
        best = self._search.choose(turn)
        return best if best in non_final or not non_final else turn.rng.choice(non_final)
