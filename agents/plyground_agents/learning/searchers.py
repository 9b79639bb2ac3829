"""The search that learning plays with: the engine where a game compiles, or else alpha-beta."""

import random
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from plyground_agents.search import Budget, alphabeta_moves, deepen
from plyground_agents.search.models import Model
from plyground_agents.search.requirements import require_two_in_turn
from plyground_games import Game, Move, Mover, Position, SpecError

_TABLE_BYTES = 2**20
_PROVEN = 0.995  # Above any estimate, and below any result.


class BestMove(NamedTuple):
    move: Move
    value: float  # For the mover, on a scale of ±1.
    margin: float | None  # The mover's margin, if the result is proven.


def shuffled_moves(position: Position, rng: random.Random) -> list[Move]:
    moves = position.moves()
    return rng.sample(moves, len(moves))


def _scaled(game: Game[Any], utility: float) -> float:
    low, high = game.traits.min_utility, game.traits.max_utility
    return (2 * utility - low - high) / (high - low)


class _EngineSearcher:
    def __init__(self, game: Game[Any]) -> None:
        from plyground_agents.engine.engine import Engine  # It loads Numba, which is slow.

        self._game, self._engine = game, Engine(game, _TABLE_BYTES)

    def start(self, model: Model | None) -> None:
        """Forget earlier searches, and evaluate by `model`, or by the game's own evaluation."""
        self._engine.use(model)

    def best_move(self, position: Position, moves: Sequence[Move], budget: Budget) -> BestMove:
        """Search the position. A tie goes to the earliest of `moves`."""
        engine = self._engine
        found = engine.choose(position, moves, budget) or engine.choose(position, moves, Budget(1))
        assert found
        value = _scaled(self._game, engine.utility_of(found.value))
        return BestMove(found.move, value, engine.score_of(found.value) if found.is_exact else None)


class _AlphaBetaSearcher:
    def __init__(self, game: Game[Any]) -> None:
        self._game = game

    def start(self, model: Model | None) -> None:
        self._evaluate = model.evaluator(self._game) if model else None

    def best_move(self, position: Position, moves: Sequence[Move], budget: Budget) -> BestMove:
        for limit in (budget, Budget(1)):
            analysis = deepen(alphabeta_moves, self._game, position, limit, evaluate=self._evaluate)
            if analysis.depth:
                break
        move = min(analysis.best_moves, key=moves.index)
        value = _scaled(self._game, analysis.values[move])
        is_proven = (analysis.is_whole and not self._game.traits.chance) or abs(value) > _PROVEN
        return BestMove(move, value, round(value) if is_proven else None)


@cache
def searcher_for(game: Game[Any], seat: int = Mover.FIRST) -> _EngineSearcher | _AlphaBetaSearcher:
    """Each seat has its own searcher, so that two evaluations can play each other."""
    require_two_in_turn(game, "Learning")
    traits = game.traits
    if not game.weights:
        raise SpecError(f"{game} has no features to learn from.")
    if len(game.features(game.start())) != len(game.weights):
        raise SpecError(f"{game} needs as many features as weights. Try `plyground check`.")
    if traits.hidden_information or not traits.zero_sum:
        raise SpecError(f"Learning needs a zero-sum game with nothing hidden, unlike {game}.")
    return _EngineSearcher(game) if game.compiles else _AlphaBetaSearcher(game)
