"""The searches that weigh one move against the best, for a review."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

from plyground_agents.analysis.question import TOO_SMALL, worth
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.builtin.searches import SearchAgent
from plyground_agents.search import Analysis, Budget, deepen
from plyground_agents.search.tree import OutOfNodes, OutOfTime, Search
from plyground_games import Game, Move, Position, SpecError

_ALLOWANCE = 4  # How many budgets it may take to value a position's moves exactly.


class Valued(NamedTuple):
    move: Move
    value: float  # The mover's utility.
    is_proven: bool


class Weighed(NamedTuple):
    played: Valued
    best: Valued  # The same move, if no other is better. Proven only if none can be.


class Judge(Protocol):
    def weigh(self, position: Position, move: Move) -> Weighed: ...

    def best_but(self, position: Position, move: Move) -> Valued:
        """Of the other moves, of which there must be one."""

    def forget(self) -> None:
        """So that one match's grades do not depend on the matches before it."""


class EngineJudge:
    def __init__(self, game: Game[Any], agent: EngineAgent) -> None:
        self._engine, self._budget = agent.engine_for(game), agent.budget()

    def forget(self) -> None:
        self._engine.clear()

    def weigh(self, position: Position, move: Move) -> Weighed:
        best = self._choose(position, [move, *_others(position, move)])
        played = best if best.move == move else self._engine.weigh(position, move, best.depth)
        if played.value < best.value:
            return Weighed(self._valued(played), self._valued(best))
        valued = self._valued(played)
        return Weighed(valued, valued._replace(is_proven=played.is_exact and best.is_exact))

    def best_but(self, position: Position, move: Move) -> Valued:
        return self._valued(self._choose(position, _others(position, move)))

    def _choose(self, position: Position, moves: list[Move]) -> Any:
        if not (best := self._engine.choose(position, moves, self._budget)):
            raise SpecError(TOO_SMALL)
        return best

    def _valued(self, found: Any) -> Valued:
        return Valued(found.move, self._engine.utility_of(found.value), found.is_exact)


class PlainJudge:
    def __init__(self, game: Game[Any], agent: SearchAgent) -> None:
        self._game, self._agent = game, agent
        self._evaluate = agent.evaluation(game)
        # A match may go round for hundreds of moves.
        self._analysis, self._values = cache(self._analyse), cache(self._value_each)

    def forget(self) -> None:
        self._analysis.cache_clear()
        self._values.cache_clear()

    def weigh(self, position: Position, move: Move) -> Weighed:
        analysis = self._analysis(position)
        moves = (move,) if move in analysis.best_moves else (move, analysis.best_moves[0])
        played, best = (valued := self._values(position, moves))[0], valued[-1]
        if played.value > best.value:  # As can be when it had to look less deep.
            return Weighed(played, played._replace(is_proven=False))
        is_settled = best.is_proven and (analysis.is_whole or self._decides(best.value))
        return Weighed(played, best._replace(is_proven=is_settled))

    def best_but(self, position: Position, move: Move) -> Valued:
        others = self._values(position, tuple(_others(position, move)))
        best = max(others, key=lambda other: other.value)
        is_settled = all(other.is_proven for other in others) or self._decides(best.value)
        return best._replace(is_proven=is_settled)

    def _analyse(self, position: Position) -> Analysis:
        agent, game = self._agent, self._game
        found = deepen(agent.value_moves, game, position, agent.budget(), evaluate=self._evaluate)
        if not found.depth:
            raise SpecError(TOO_SMALL)
        return found

    def _value_each(self, position: Position, moves: tuple[Move, ...]) -> list[Valued]:
        """A pruning search gave only a bound for a worse move, so each is searched again.

        Without the cuts that can cost far more, above all with chance. Then it looks less deep.
        """
        analysis, depth = self._analysis(position), self._analysis(position).depth
        while True:
            with contextlib.suppress(OutOfNodes, OutOfTime):
                valued = list(self._search(position, moves, depth))
                break
            depth //= 2
        settled = analysis.best_moves if analysis.is_whole and depth == analysis.depth else []
        return [each._replace(is_proven=each.is_proven or each.move in settled) for each in valued]

    def _search(self, position: Position, moves: Sequence[Move], depth: int) -> Iterator[Valued]:
        budget, seat = self._agent.budget() if depth > 1 else Budget(), position.mover()
        limits = (_ALLOWANCE * budget.nodes, time.monotonic() + _ALLOWANCE * budget.seconds)
        # With no haste, values are the game's own.
        search = Search(self._game, seat, *limits, haste=0, evaluate=self._evaluate)
        for move in moves:
            estimates = search.estimates
            value = worth(self._agent.search(search.root(position.play(move), depth - 1)), seat)
            yield Valued(move, value, search.estimates == estimates or self._decides(value))

    def _decides(self, value: float) -> bool:
        """No estimate is worth a whole win or loss."""
        traits = self._game.traits
        return traits.zero_sum and not traits.chance and abs(value) == traits.max_utility


def _others(position: Position, move: Move) -> list[Move]:
    return [other for other in position.moves() if other != move]
