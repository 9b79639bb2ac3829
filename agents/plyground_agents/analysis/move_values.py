"""Compares the move that was played with the best move, for a review."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from plyground_agents.analysis.problem import LIMIT_TOO_SMALL, value_for
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.builtin.searches import SearchAgent
from plyground_agents.engine.layout import SOLVED, value_of
from plyground_agents.search import Analysis, Budget, deepen
from plyground_agents.search.tree import OutOfNodes, OutOfTime, Search
from plyground_games import Game, Move, Position, SpecError

_BUDGET_MULTIPLE = 4  # Valuing a position's moves exactly may take this many budgets.


class MoveValue(NamedTuple):
    move: Move
    value: float  # The mover's utility.
    is_proven: bool


class Comparison(NamedTuple):
    played: MoveValue
    best: MoveValue  # The move played, if none is better. Proven only if no move can beat it.


class Decision(NamedTuple):
    ply: int
    position: Position
    played: MoveValue
    best: MoveValue


class EngineEvaluator:
    def __init__(self, game: Game[Any], agent: EngineAgent) -> None:
        self._engine, self._budget = agent.engine_for(game), agent.budget()

    def clear(self) -> None:
        """Forget earlier searches, so that a match's grades do not depend on other matches."""
        self._engine.clear()

    def compare(self, position: Position, move: Move) -> Comparison:
        best = self._choose(position, [move, *_others(position, move)])
        played = best if best.move == move else self._engine.search_move(position, move, best.depth)
        if played.value < best.value:
            return Comparison(self._move_value(played), self._move_value(best))
        valued = self._move_value(played)
        return Comparison(valued, valued._replace(is_proven=played.is_exact and best.is_exact))

    def best_alternative(self, position: Position, move: Move) -> MoveValue:
        """The best move other than `move`. The position must have another."""
        return self._move_value(self._choose(position, _others(position, move)))

    def reaches(self, position: Position, move: Move, result: int, seconds: float) -> bool | None:
        """Whether a move forces at least a draw (0) or a win (1). None if the time runs out."""
        answers = self._engine.run(
            lambda worker: [worker.reaches(position, move, value_of(result), SOLVED)],
            Budget(seconds=seconds),
        )
        return answers[0] if answers else None

    def _choose(self, position: Position, moves: list[Move]) -> Any:
        best = self._engine.choose(position, moves, self._budget)
        if not best:
            raise SpecError(LIMIT_TOO_SMALL)
        return best

    def _move_value(self, found: Any) -> MoveValue:
        return MoveValue(found.move, self._engine.utility_of(found.value), found.is_exact)


class SearchEvaluator:
    def __init__(self, game: Game[Any], agent: SearchAgent) -> None:
        self._game, self._agent = game, agent
        self._evaluate = agent.evaluation(game)
        # A match may repeat the same positions for hundreds of moves.
        self._analysis, self._values = cache(self._analyse), cache(self._value_each)

    def clear(self) -> None:
        self._analysis.cache_clear()
        self._values.cache_clear()

    def compare(self, position: Position, move: Move) -> Comparison:
        analysis = self._analysis(position)
        moves = (move,) if move in analysis.best_moves else (move, analysis.best_moves[0])
        valued = self._values(position, moves)
        played, best = valued[0], valued[-1]
        if played.value > best.value:  # This can happen if `_value_each` reduced the depth.
            return Comparison(played, played._replace(is_proven=False))
        is_proven = best.is_proven and (analysis.is_whole or self._is_win_or_loss(best.value))
        return Comparison(played, best._replace(is_proven=is_proven))

    def best_alternative(self, position: Position, move: Move) -> MoveValue:
        others = self._values(position, tuple(_others(position, move)))
        best = max(others, key=lambda other: other.value)
        is_proven = all(other.is_proven for other in others) or self._is_win_or_loss(best.value)
        return best._replace(is_proven=is_proven)

    def _analyse(self, position: Position) -> Analysis:
        agent, game = self._agent, self._game
        found = deepen(agent.value_moves, game, position, agent.budget(), evaluate=self._evaluate)
        if not found.depth:
            raise SpecError(LIMIT_TOO_SMALL)
        return found

    def _value_each(self, position: Position, moves: tuple[Move, ...]) -> list[MoveValue]:
        """Search each move again, since a pruning search gives only a bound for a worse move.

        Without cuts that can cost far more, above all with chance. The depth is then reduced.
        """
        analysis = self._analysis(position)
        depth = analysis.depth
        while True:
            with contextlib.suppress(OutOfNodes, OutOfTime):
                valued = list(self._search(position, moves, depth))
                break
            depth //= 2
        if analysis.is_whole and depth == analysis.depth:
            best = analysis.best_moves
            return [v._replace(is_proven=True) if v.move in best else v for v in valued]
        return valued

    def _search(self, position: Position, moves: Sequence[Move], depth: int) -> Iterator[MoveValue]:
        budget, seat = self._agent.budget() if depth > 1 else Budget(), position.mover()
        nodes = _BUDGET_MULTIPLE * budget.nodes
        deadline = time.monotonic() + _BUDGET_MULTIPLE * budget.seconds
        # With no discount, values are the game's own utilities.
        search = Search(self._game, seat, nodes, deadline, discount=0, evaluate=self._evaluate)
        for move in moves:
            estimates = search.estimates
            value = value_for(self._agent.search(search.root(position.play(move), depth - 1)), seat)
            is_proven = search.estimates == estimates or self._is_win_or_loss(value)
            yield MoveValue(move, value, is_proven)

    def _is_win_or_loss(self, value: float) -> bool:
        """Whether a value is proven, because no estimate reaches a full win or loss."""
        traits = self._game.traits
        return traits.zero_sum and not traits.chance and abs(value) == traits.max_utility


def _others(position: Position, move: Move) -> list[Move]:
    return [other for other in position.moves() if other != move]
