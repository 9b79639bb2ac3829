"""The search that learning plays with: the engine where a game compiles, or else alpha-beta."""

import hashlib
import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground_agents.engine.availability import require_numba
from plyground_agents.learning.rows import Rows, row_type
from plyground_agents.search import Analysis, Budget, alphabeta_moves, deepen
from plyground_agents.search.models import Model, inputs
from plyground_agents.search.requirements import require_two_in_turn
from plyground_games import Game, Move, Mover, Position, SpecError
from plyground_games.untimed_match import UntimedMatch

_TABLE_BYTES = 2**20
_PROVEN = 0.995  # Above any estimate, and below any result.


class Plan(NamedTuple):
    """How to play one match of self-play.

    Each position after the opening is searched, and gets a row. Its label is the margin if the
    result is proven, and otherwise the estimate on a scale of ±1.
    """

    opening: int
    # For each ply, a random move as a fraction of the list of moves, or -1 for the search's move.
    picks: NDArray[np.float64]
    nodes: int
    seed: int  # For chance, and for ties.


def shuffled_moves(position: Position, rng: random.Random) -> list[Move]:
    moves = position.moves()
    return rng.sample(moves, len(moves))


class _EngineSearcher:
    def __init__(self, game: Game[Any]) -> None:
        require_numba()  # Alpha-beta would give other labels, and so another model.
        from plyground_agents.engine.engine import Engine  # It loads Numba, which is slow.

        self._game, self._engine = game, Engine(game, _TABLE_BYTES)

    def start(self, model: Model | None, may_reduce: bool = False) -> None:
        """Forget earlier searches, and evaluate by `model`, or by the game's own evaluation."""
        self._engine.use(model, may_reduce)

    def best_move(self, position: Position, moves: Sequence[Move], depth: int) -> Move:
        """A tie goes to the earliest of `moves`."""
        found = self._engine.choose(position, moves, Budget(depth))
        assert found
        return found.move

    def play(self, plan: Plan, rows: Rows) -> int:
        """Play a match, write its rows, and return their number."""
        start, address = self._game.start(), self._engine.address
        play = compiled_self_play(self._game).play
        return int(play(start, rows, plan.opening, plan.picks, plan.nodes, address))


@cache
def compiled_self_play(game: Game[Any]) -> Any:
    from plyground_agents.engine.loading import compiled_for, kernel_for

    source = Path(__file__).with_name("compiled_play.py")
    return compiled_for(game, source, KERNEL=kernel_for(game), ROW=row_type(game))


class _AlphaBetaSearcher:
    def __init__(self, game: Game[Any]) -> None:
        self._game = game

    def start(self, model: Model | None, may_reduce: bool = False) -> None:
        self._evaluate = model.evaluator(self._game) if model else None

    def best_move(self, position: Position, moves: Sequence[Move], depth: int) -> Move:
        return min(self._analyse(position, Budget(depth)).best_moves, key=moves.index)

    def play(self, plan: Plan, rows: Rows) -> int:
        rng, count = random.Random(plan.seed), 0
        match = UntimedMatch(self._game, lambda _: rng, keeps_moves=False)
        for ply, pick in enumerate(plan.picks):
            if match.outcome:
                break
            moves = match.position.moves()
            move = moves[int(pick * len(moves))] if pick >= 0 else None
            if ply >= plan.opening:
                best = self._label(match.position, plan.nodes, rng, rows[count])
                move = best if pick < 0 else move
                rows[count]["is_followed"] = move == best
                count += 1
            match.play(move)
        return count

    def _label(self, position: Position, nodes: int, rng: random.Random, row: Any) -> Move:
        """Search the position, fill in its row, and return the best move."""
        game, traits = self._game, self._game.traits
        analysis = self._analyse(position, Budget(nodes=nodes))
        move = rng.choice(analysis.best_moves)
        low, high = traits.min_utility, traits.max_utility
        value = (2 * analysis.values[move] - low - high) / (high - low)
        row["is_exact"] = (analysis.is_whole and not traits.chance) or abs(value) > _PROVEN
        row["label"] = round(value) if row["is_exact"] else value
        row["inputs"] = inputs(game, position)
        row["own"] = row["inputs"][-1] * game.evaluate(position)
        row["key"] = min(map(_hash_of_fields, game.symmetries(position)))
        return move

    def _analyse(self, position: Position, budget: Budget) -> Analysis:
        for limit in (budget, Budget(1)):
            analysis = deepen(alphabeta_moves, self._game, position, limit, evaluate=self._evaluate)
            if analysis.depth:
                break
        return analysis


def _hash_of_fields(position: Any) -> int:
    """A position's own repr is for people: it may change, or leave out a field."""
    text = repr(tuple(position) if isinstance(position, tuple) else position)
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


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
