"""The agents that play by the textbook searches."""

import contextlib
import enum
import math
import time
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from plyground_agents.agent import Report, Turn
from plyground_agents.builtin.base import NO_RULES, DeepeningAgent, EvaluatingAgent
from plyground_agents.pacing import thinking_time
from plyground_agents.search.alphabeta import alphabeta, alphabeta_moves
from plyground_agents.search.deepening import MAX_DEPTH, Analysis, Budget, deepen
from plyground_agents.search.expectimax import ExpectimaxValue, expectimax, expectimax_moves
from plyground_agents.search.maxn import maxn, maxn_moves
from plyground_agents.search.minimax import minimax, minimax_moves
from plyground_agents.search.requirements import seats_refusal
from plyground_agents.search.transpositions import TooManyPositions, TranspositionTable
from plyground_agents.search.tree import Node, OutOfTime, Search
from plyground_common.options import require_range
from plyground_games import Game, Move, Mover, Position, SpecError
from plyground_games.seats import MAX_SEATS


@dataclass
class SearchAgent(DeepeningAgent):
    max_seats = 2

    # For small games: searches to the end, caches every position, and values all wins alike.
    exact: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.exact and self.has_limit:
            raise SpecError("An exact search goes to the end: give it no depth, nodes or time.")

    @abstractmethod
    def search(self, node: Node, /) -> Any:
        """The algorithm's result for one node."""

    @abstractmethod
    def value_moves(self, root: Node) -> dict[Move, float]: ...

    def solve_moves(
        self, game: Game[Any], position: Position, seconds: float = math.inf
    ) -> dict[Move, float]:
        """Value the moves to the end of the game. Results stay cached in this process."""
        seat, deadline = position.mover(), time.monotonic() + seconds
        search = Search(game, seat, deadline=deadline, discount=0, observer=_table_for(game, seat))
        values = self.value_moves(search.root(position))
        return {move: values[move] for move in position.moves()}

    def pick(self, analysis: Analysis, turn: Turn) -> Move:
        return turn.rng.choice(analysis.best_moves)

    def choose(self, turn: Turn) -> Move:
        if turn.game is None:
            raise LookupError(NO_RULES)
        allowed = thinking_time(turn)
        budget = self.budget(allowed)
        analysis = self._analyse(turn.game, turn.position, budget, turn.seed + turn.number)
        move = self.pick(analysis, turn)
        turn.report = Report(
            value=analysis.values[move] if analysis.depth else None,
            depth=analysis.depth,
            nodes=analysis.nodes,
            cut_short=analysis.out_of_time and self.is_limited_by_clock(allowed),
        )
        return move

    def refusal(self, game: Game[Any]) -> str | None:
        if game.traits.hidden_information:
            return "it needs to see the whole position"
        if reason := seats_refusal(game, self.max_seats):
            return reason
        if self.needs_zero_sum(game) and not game.traits.zero_sum:
            return "it assumes that one seat's gain is the other's loss (maxn does not)"
        if self.exact and game.traits.zero_sum and game.traits.positions_recur:
            return "its positions recur, so an exact search would never end"
        return super().refusal(game)

    def needs_zero_sum(self, game: Game[Any]) -> bool:
        """Only two seats need zero-sum utilities. With more, the search is paranoid."""
        return game.traits.seats == 2

    def _analyse(self, game: Game[Any], position: Position, budget: Budget, seed: int) -> Analysis:
        evaluate = self.evaluation(game)
        if not self.exact:
            return deepen(self.value_moves, game, position, budget, evaluate=evaluate, seed=seed)
        with contextlib.suppress(OutOfTime, TooManyPositions, RecursionError):
            values = self.solve_moves(game, position, budget.seconds / 2)
            return Analysis(values=values, depth=MAX_DEPTH, nodes=0, out_of_time=False)
        budget = Budget(seconds=budget.seconds / 4)
        fallback = deepen(self.value_moves, game, position, budget, evaluate=evaluate)
        return replace(fallback, out_of_time=True)


@lru_cache(maxsize=4)
def _table_for(game: Game[Any], seat: Mover) -> TranspositionTable:
    return TranspositionTable()


@dataclass
class MinimaxAgent(SearchAgent):
    search = staticmethod(minimax)
    value_moves = staticmethod(minimax_moves)


@dataclass
class AlphaBetaAgent(SearchAgent):
    max_seats = MAX_SEATS
    search = staticmethod(alphabeta)
    value_moves = staticmethod(alphabeta_moves)


@dataclass
class ExpectimaxAgent(SearchAgent):
    epsilon: float = 1.0  # How often it expects the opponent to move at random.

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("epsilon", self.epsilon, 0, 1)

    def search(self, node: Node) -> ExpectimaxValue:
        return expectimax(node, self.epsilon)

    def value_moves(self, root: Node) -> dict[Move, float]:
        return expectimax_moves(root, self.epsilon)


@dataclass
class MaxnAgent(SearchAgent):
    max_seats = MAX_SEATS
    search = staticmethod(maxn)
    value_moves = staticmethod(maxn_moves)

    def needs_zero_sum(self, game: Game[Any]) -> bool:
        return False


@dataclass
class GreedyAgent(EvaluatingAgent):
    """An agent that makes the move with the best evaluation one ply ahead."""

    def choose(self, turn: Turn) -> Move:
        return MaxnAgent(depth=1, eval=self.eval).choose(turn)

    def refusal(self, game: Game[Any]) -> str | None:
        return MaxnAgent(depth=1, eval=self.eval).refusal(game) or seats_refusal(game)


class Mistake(enum.StrEnum):
    RANDOM = "random"  # Any legal move, which may happen to be a best one.
    SECOND = "second"  # A move of the highest value below the best.
    WORST = "worst"


@dataclass
class SuboptimalMinAgent(MinimaxAgent):
    """Minimax, except that it makes a mistake with probability epsilon."""

    epsilon: float = 0.2
    mistake: Mistake = Mistake.RANDOM

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("epsilon", self.epsilon, 0, 1)

    def pick(self, analysis: Analysis, turn: Turn) -> Move:
        best = super().pick(analysis, turn)
        if turn.rng.random() >= self.epsilon:
            return best
        if self.mistake is Mistake.RANDOM:
            return turn.rng.choice(turn.moves)
        ranked = sorted(set(analysis.values.values()), reverse=True)
        is_second = self.mistake is Mistake.SECOND and len(ranked) > 1
        target = ranked[1] if is_second else ranked[-1]
        return turn.rng.choice([move for move in turn.moves if analysis.values[move] == target])
