"""The search that learning plays with: the engine where a game compiles, or else alpha-beta."""

import random
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

from plyground_agents.learning.model import Model
from plyground_agents.search import Budget, alphabeta_moves, deepen
from plyground_games import Game, Move, Mover, Position, SpecError
from plyground_games.game import draw_chance

_TABLE_BYTES = 2**20
_CERTAIN = 0.995  # Above any estimate, and below any result.


class Verdict(NamedTuple):
    move: Move
    value: float  # For the mover, on a scale of ±1.
    margin: float | None  # The mover's, if the result is certain.


class Searcher(Protocol):
    def start(self, model: Model | None) -> None:
        """Forgets all earlier searches. With no model it uses the game's own evaluation."""

    def judge(self, position: Position, moves: Sequence[Move], budget: Budget) -> Verdict:
        """Of equal moves, it takes the earliest."""


@cache
def searcher_for(game: Game[Any], seat: Mover = Mover.FIRST) -> Searcher:
    """One for each seat, so that two evaluations can play each other."""
    traits = game.traits
    if not game.weights:
        raise SpecError(f"{game} has no features to learn from.")
    if len(game.features(game.start())) != len(game.weights):
        raise SpecError(f"{game} needs as many features as weights. Try `plyground check`.")
    if traits.hidden_information or not traits.zero_sum:
        raise SpecError(f"Learning needs a zero-sum game with nothing hidden, unlike {game}.")
    return _Compiled(game) if game.compiles else _Plain(game)


def after_chance(game: Game[Any], position: Any, rng: random.Random) -> Any:
    while position.mover() is Mover.CHANCE:
        position = position.play(draw_chance(game, position, rng))
    return position


def shuffled_moves(position: Position, rng: random.Random) -> list[Move]:
    return rng.sample(moves := position.moves(), len(moves))


def _scaled(game: Game[Any], utility: float) -> float:
    low, high = game.traits.min_utility, game.traits.max_utility
    return (2 * utility - low - high) / (high - low)


class _Compiled:
    def __init__(self, game: Game[Any]) -> None:
        from plyground_agents.engine.engine import Engine

        self._game, self._engine = game, Engine(game, _TABLE_BYTES)

    def start(self, model: Model | None) -> None:
        self._engine.use(model)

    def judge(self, position: Position, moves: Sequence[Move], budget: Budget) -> Verdict:
        engine = self._engine
        found = engine.choose(position, moves, budget) or engine.choose(position, moves, Budget(1))
        assert found
        value = _scaled(self._game, engine.utility_of(found.value))
        return Verdict(found.move, value, engine.score_of(found.value) if found.is_exact else None)


class _Plain:
    def __init__(self, game: Game[Any]) -> None:
        self._game = game

    def start(self, model: Model | None) -> None:
        self._evaluate = model.evaluator(self._game) if model else None

    def judge(self, position: Position, moves: Sequence[Move], budget: Budget) -> Verdict:
        for limit in (budget, Budget(1)):
            analysis = deepen(alphabeta_moves, self._game, position, limit, evaluate=self._evaluate)
            if analysis.depth:
                break
        move = min(analysis.best_moves, key=moves.index)
        value = _scaled(self._game, analysis.values[move])
        is_certain = (analysis.is_whole and not self._game.traits.chance) or abs(value) > _CERTAIN
        return Verdict(move, value, round(value) if is_certain else None)
