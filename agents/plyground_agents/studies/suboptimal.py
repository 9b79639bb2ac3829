"""What minimax and expectimax can expect, exactly, against a MIN that errs."""

from collections.abc import Callable
from functools import cache
from statistics import fmean
from typing import Any

from plyground_agents.analysis.problem import search_agent
from plyground_agents.search.requirements import require_two_in_turn
from plyground_agents.search.transpositions import TooManyPositions
from plyground_agents.search.tree import best_of
from plyground_games import Game, Move, Mover, Position, SpecError

MINIMAX_PLAYER = "minimax:exact=yes"


def players(epsilon: float) -> dict[str, str]:
    """The two agents' specs, where expectimax assumes this epsilon."""
    return {"minimax": MINIMAX_PLAYER, "expectimax": f"expectimax:exact=yes,epsilon={epsilon}"}


class Expectations:
    """Computes exact expected utilities, from the probability of every line of play."""

    def __init__(self, game: Game[Any]) -> None:
        require_two_in_turn(game, "This study")
        self._game = game
        self._choices = cache(self._choices_of)

    def of(self, player: str, seat: Mover, epsilon: float) -> float:
        """A player's mean utility, when its opponent moves at random with probability epsilon."""
        own_choices, best_choices = self._choices(player), self._choices(MINIMAX_PLAYER)

        @cache
        def expected(position: Position) -> float:
            def mean(moves: list[Move]) -> float:
                return fmean(expected(position.play(move)) for move in moves)

            mover = position.mover()
            if mover is Mover.NOBODY:
                return position.utilities()[seat]
            if mover is Mover.CHANCE:
                return sum(p * expected(position.play(m)) for m, p in self._game.chances(position))
            if mover is seat:
                return mean(own_choices(position))
            random_play, best_play = mean(list(position.moves())), mean(best_choices(position))
            return epsilon * random_play + (1 - epsilon) * best_play

        try:
            return expected(self._game.start())
        except (TooManyPositions, RecursionError):
            raise SpecError(
                f"{self._game} is too large for exact figures. "
                "Try tictactoe, coins or a small random-tree."
            ) from None

    def _choices_of(self, player: str) -> Callable[[Position], list[Move]]:
        agent = search_agent(player, self._game)
        return cache(lambda position: best_of(agent.solve_moves(self._game, position)))
