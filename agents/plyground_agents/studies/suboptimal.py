"""What minimax and expectimax can expect, exactly, against a MIN that errs."""

from collections.abc import Callable
from functools import cache
from statistics import fmean
from typing import Any

from plyground_agents.analysis.question import searcher
from plyground_agents.builtin.searches import SearchAgent
from plyground_agents.search.memory import TooManyPositions
from plyground_agents.search.tree import best_of
from plyground_games import Game, Move, Mover, Position, SpecError


def minimax_player() -> str:
    return "minimax:exact=yes"


def expectimax_player(assumed: float) -> str:
    return f"expectimax:exact=yes,epsilon={assumed}"


def fallible_player(epsilon: float) -> str:
    return f"suboptimal-min:exact=yes,epsilon={epsilon}"


class Expectations:
    """Follows every line that two agents might play, weighing each by its probability."""

    def __init__(self, game: Game[Any]) -> None:
        self._game = game
        self._choices = cache(self._choices_of)

    def of(self, player: str, seat: Mover, epsilon: float) -> float:
        """A player's mean utility, when its opponent moves at random with probability epsilon."""
        ours, careful = self._choices(player), self._choices(minimax_player())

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
                return mean(ours(position))
            return epsilon * mean(list(position.moves())) + (1 - epsilon) * mean(careful(position))

        try:
            return expected(self._game.start())
        except (TooManyPositions, RecursionError):
            raise SpecError(
                f"{self._game} is too large for exact figures. "
                "Try tictactoe, coins or a "
                "small random-tree."
            ) from None

    def _choices_of(self, player: str) -> Callable[[Position], list[Move]]:
        agent: SearchAgent = searcher(player, self._game)
        return cache(lambda position: best_of(agent.solve_moves(self._game, position)))
