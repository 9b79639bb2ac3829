"""The agents that come with Plyground. An agent's fields are its options."""

import contextlib
import enum
import math
import time
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from plyground_agents.agent import Agent, MatchInfo, Report, Turn
from plyground_agents.search import (
    Analysis,
    Budget,
    Node,
    Search,
    alphabeta,
    alphabeta_moves,
    deepen,
    expectimax,
    expectimax_moves,
    maxn,
    maxn_moves,
    minimax,
    minimax_moves,
)
from plyground_agents.search.deepening import MAX_DEPTH
from plyground_agents.search.expectimax import Outlook
from plyground_agents.search.memory import Memory, TooManyPositions
from plyground_agents.search.tree import Evaluation, OutOfTime, Pair
from plyground_games import Game, Move, Mover, Position, SpecError
from plyground_games.options import Bytes, Seconds, parse_options, require_range, unknown

if TYPE_CHECKING:
    from plyground_agents.engine.engine import Engine
    from plyground_agents.learning.model import Model

# The same for every search, so that results do not depend on the machine, and pruning shows
# as strength.
DEFAULT_NODES = 2000

# What a search leaves on the clock, for the network and for a busy machine.
_RESERVE_SECONDS = 0.05
_RESERVE_SHARE = 0.1
# On a match clock, a search spends as if it always had this many moves to go.
_MOVES_TO_GO = 20
_TABLE_BYTES = Bytes(64 * 2**20)


@dataclass
class BuiltIn(Agent):
    def refusal(self, game: Game[Any]) -> str | None:
        """Why this agent cannot play a game, if it cannot."""
        return None


@dataclass
class RandomAgent(BuiltIn):
    def choose(self, turn: Turn) -> Move:
        return turn.rng.choice(turn.move_texts)


@dataclass
class EvaluatingAgent(BuiltIn):
    eval: str | None = field(default=None, kw_only=True)  # A model's file, or "learned".

    def model(self, game: Game[Any]) -> "Model | None":
        return None if self.eval is None else _model(self.eval, game)

    def evaluation(self, game: Game[Any]) -> Evaluation | None:
        return model.evaluator(game) if (model := self.model(game)) else None

    def start(self, match: MatchInfo) -> None:
        if match.game:
            self.model(match.game)  # Before the clock runs.

    def refusal(self, game: Game[Any]) -> str | None:
        try:
            self.model(game)
        except SpecError as error:
            return str(error).removesuffix(".")
        return None


@lru_cache(maxsize=16)
def _model(name: str, game: Game[Any]) -> "Model":
    from plyground_agents.learning.files import load_model

    return load_model(name, game)


@dataclass
class LimitedAgent(EvaluatingAgent):
    """Deepens until the first of its limits, or the clock, stops it."""

    depth: int | None = None
    nodes: int | None = None
    time: Seconds | None = None

    def __post_init__(self) -> None:
        require_range("depth", self.depth, 1, MAX_DEPTH)
        require_range("nodes", self.nodes, 1, 10**12)
        require_range("time, in seconds,", self.time, 0.001, 86_400)

    @property
    def has_limit(self) -> bool:
        return (self.depth, self.nodes, self.time) != (None, None, None)

    def budget(self, seconds: float = math.inf) -> Budget:
        nodes = self.nodes or (math.inf if self.has_limit else DEFAULT_NODES)
        return Budget(self.depth or MAX_DEPTH, nodes, min(seconds, self.time or math.inf))


@dataclass
class SearchAgent(LimitedAgent):
    # For small games: searches to the end, remembers every position, and is in no haste to win.
    exact: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.exact and self.has_limit:
            raise SpecError("An exact search goes to the end: give it no depth, nodes or time.")

    @abstractmethod
    def search(self, node: Node) -> Any:
        """The algorithm's result for one node."""

    @abstractmethod
    def value_moves(self, root: Node) -> dict[Move, float]: ...

    def solve_moves(
        self, game: Game[Any], position: Position, seconds: float = math.inf
    ) -> dict[Move, float]:
        """`value_moves` to the end of the game, with a memory that lasts as long as the process."""
        seat, deadline = position.mover(), time.monotonic() + seconds
        search = Search(game, seat, deadline=deadline, haste=0, observer=_memory_of(game, seat))
        values = self.value_moves(search.root(position))
        return {move: values[move] for move in position.moves()}

    def pick(self, analysis: Analysis, turn: Turn) -> Move:
        return turn.rng.choice(analysis.best_moves)

    def choose(self, turn: Turn) -> Move:
        if turn.game is None:
            raise LookupError("A search needs the game's rules, and they are not installed here.")
        wanted, allowed = self.time or math.inf, _thinking_time(turn)
        analysis = self._analyse(turn.game, turn.position, min(wanted, allowed))
        move = self.pick(analysis, turn)
        turn.report = Report(
            value=analysis.values[move] if analysis.depth else None,
            depth=analysis.depth,
            nodes=analysis.nodes,
            cut_short=analysis.out_of_time and allowed < wanted,
        )
        return move

    def refusal(self, game: Game[Any]) -> str | None:
        if game.traits.hidden_information:
            return "it needs to see the whole position"
        if not game.traits.zero_sum:
            return "it assumes that one seat's gain is the other's loss (maxn does not)"
        if self.exact and game.traits.repeats:
            return "its positions recur, so an exact search would never end"
        return super().refusal(game)

    def _analyse(self, game: Game[Any], position: Position, seconds: float) -> Analysis:
        evaluate = self.evaluation(game)
        if self.exact:
            with contextlib.suppress(OutOfTime, TooManyPositions, RecursionError):
                values = self.solve_moves(game, position, seconds / 2)
                return Analysis(values, depth=MAX_DEPTH, nodes=0, out_of_time=False)
            fallback = deepen(
                self.value_moves, game, position, Budget(seconds=seconds / 4), evaluate
            )
            return replace(fallback, out_of_time=True)
        return deepen(self.value_moves, game, position, self.budget(seconds), evaluate)


@lru_cache(maxsize=4)
def _memory_of(game: Game[Any], seat: Mover) -> Memory:
    return Memory()


def _thinking_time(turn: Turn) -> float:
    left = turn.time_left
    usable = left - min(left / 2, _RESERVE_SECONDS + _RESERVE_SHARE * left)
    if turn.cpu_time_left is not None:
        usable = min(usable, turn.cpu_time_left / _MOVES_TO_GO)
    if turn.match_time_left is None:
        return usable
    return min(usable, turn.match_time_left / _MOVES_TO_GO + turn.increment / 2)


@dataclass
class MinimaxAgent(SearchAgent):
    def search(self, node: Node) -> float:
        return minimax(node)

    def value_moves(self, root: Node) -> dict[Move, float]:
        return minimax_moves(root)


@dataclass
class AlphaBetaAgent(SearchAgent):
    def search(self, node: Node) -> float:
        return alphabeta(node)

    def value_moves(self, root: Node) -> dict[Move, float]:
        return alphabeta_moves(root)


@dataclass
class ExpectimaxAgent(SearchAgent):
    epsilon: float = 1.0  # How often it expects the opponent to move at random.

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("epsilon", self.epsilon, 0, 1)

    def search(self, node: Node) -> Outlook:
        return expectimax(node, self.epsilon)

    def value_moves(self, root: Node) -> dict[Move, float]:
        return expectimax_moves(root, self.epsilon)


@dataclass
class MaxnAgent(SearchAgent):
    def search(self, node: Node) -> Pair:
        return maxn(node)

    def value_moves(self, root: Node) -> dict[Move, float]:
        return maxn_moves(root)

    def refusal(self, game: Game[Any]) -> str | None:
        return (
            super().refusal(game)
            if game.traits.zero_sum or game.traits.hidden_information
            else EvaluatingAgent.refusal(self, game)
        )


@dataclass
class GreedyAgent(EvaluatingAgent):
    """Makes the move after which the position looks best."""

    def choose(self, turn: Turn) -> Move:
        return MaxnAgent(depth=1, eval=self.eval).choose(turn)

    def refusal(self, game: Game[Any]) -> str | None:
        return MaxnAgent(depth=1, eval=self.eval).refusal(game)


@dataclass
class EngineAgent(LimitedAgent):
    threads: int = 1
    table: Bytes = _TABLE_BYTES

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("threads", self.threads, 1, 64)
        require_range("table, in MB,", self.table / 2**20, 1, 65_536)

    def refusal(self, game: Game[Any]) -> str | None:
        traits = game.traits
        if traits.chance or traits.hidden_information or not traits.zero_sum:
            return "it needs a zero-sum game with no chance and nothing hidden"
        if not game.compiles:
            return "its rules are not written to be compiled (try alphabeta)"
        return super().refusal(game)

    def engine_for(self, game: Game[Any]) -> "Engine":
        from plyground_agents.engine.engine import Engine

        if reason := self.refusal(game):
            raise SpecError(f"engine cannot play {game.spec}: {reason}.")
        (engine := Engine(game, self.table, self.threads)).use(self.model(game))
        return engine

    def start(self, match: MatchInfo) -> None:
        if match.game is None:
            raise LookupError("A search needs the game's rules, and they are not installed here.")
        from plyground_agents.engine.traps import Trapper

        self._engine = self.engine_for(match.game)
        self._trapper = Trapper(match.game, self._engine)

    def choose(self, turn: Turn) -> Move:
        moves, allowed = turn.rng.sample(turn.moves, len(turn.moves)), _thinking_time(turn)
        if not moves[1:]:
            return moves[0]
        budget, began = self.budget(max(0, allowed)), time.monotonic()
        found = self._engine.choose(turn.position, moves, budget)
        work = self._engine.last_work
        cut_short = work.out_of_time and allowed < (self.time or math.inf)
        if not found:
            turn.report = Report(nodes=work.nodes, cut_short=cut_short)
            return moves[0]
        spare = budget.less(work.nodes, time.monotonic() - began)
        move, more_nodes = self._trapper.choose(turn.position, moves, found, spare)
        value, depth = self._engine.utility_of(found.value), min(found.depth, MAX_DEPTH)
        turn.report = Report(value, depth, work.nodes + more_nodes, cut_short)
        return move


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
        target = ranked[-1] if self.mistake is Mistake.WORST else ranked[:2][-1]
        return turn.rng.choice([move for move in turn.moves if analysis.values[move] == target])


BUILT_IN: dict[str, type[BuiltIn]] = {
    "random": RandomAgent,
    "minimax": MinimaxAgent,
    "alphabeta": AlphaBetaAgent,
    "expectimax": ExpectimaxAgent,
    "suboptimal-min": SuboptimalMinAgent,
    "greedy": GreedyAgent,
    "maxn": MaxnAgent,
    "engine": EngineAgent,
}


def built_in(text: str) -> BuiltIn:
    """The agent for `KIND[:key=value,…]`."""
    kind, _, options = text.strip().partition(":")
    if kind not in BUILT_IN:
        raise unknown("built-in agent", kind, BUILT_IN)
    return BUILT_IN[kind](**parse_options(kind, BUILT_IN[kind], options))
