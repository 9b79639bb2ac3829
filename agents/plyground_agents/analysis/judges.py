"""The searches that weigh one move against the best, for a review."""

import time
from collections.abc import Sequence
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
    best: Valued  # The same move, if no other is better.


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
        best_moves = self._analysis(position).best_moves
        moves = (move,) if move in best_moves else (move, best_moves[0])
        played, best = (valued := self._values(position, moves))[0], valued[-1]
        return Weighed(played._replace(value=min(played.value, best.value)), best)

    def best_but(self, position: Position, move: Move) -> Valued:
        others = self._values(position, tuple(_others(position, move)))
        return max(others, key=lambda other: other.value)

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
        analysis, traits = self._analysis(position), self._game.traits
        depth = analysis.depth
        while (values := self._search(position, moves, depth)) is None:
            depth //= 2
        is_whole = analysis.is_whole and depth == analysis.depth
        can_decide = traits.zero_sum and not traits.chance
        return [
            Valued(move, value, is_whole or (can_decide and abs(value) == traits.max_utility))
            for move, value in zip(moves, values, strict=True)
        ]

    def _search(self, position: Position, moves: Sequence[Move], depth: int) -> list[float] | None:
        """None if it outruns the budget, which one ply never does."""
        budget, seat = self._agent.budget() if depth > 1 else Budget(), position.mover()
        limits = (_ALLOWANCE * budget.nodes, time.monotonic() + _ALLOWANCE * budget.seconds)
        # With no haste, values are the game's own.
        search = Search(self._game, seat, *limits, haste=0, evaluate=self._evaluate)
        roots = (search.root(position.play(move), depth - 1) for move in moves)
        try:
            return [worth(self._agent.search(root), seat) for root in roots]
        except (OutOfNodes, OutOfTime):
            return None


def _others(position: Position, move: Move) -> list[Move]:
    return [other for other in position.moves() if other != move]
