"""The agent that plays by the compiled engine."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from plyground_agents.agent import MatchInfo, Report, Turn
from plyground_agents.builtin.base import NO_RULES, DeepeningAgent
from plyground_agents.engine import availability
from plyground_agents.pacing import thinking_time
from plyground_agents.search.deepening import MAX_DEPTH, remaining_budget
from plyground_agents.search.requirements import seats_refusal
from plyground_common.options import Bytes, require_range
from plyground_games import Game, Move, SpecError

if TYPE_CHECKING:
    from plyground_agents.engine.engine import Engine

_TABLE_BYTES = Bytes(64 * 2**20)


@dataclass
class EngineAgent(DeepeningAgent):
    threads: int = 1
    table: Bytes = _TABLE_BYTES

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("threads", self.threads, 1, 64)
        require_range("table, in MB,", self.table / 2**20, 1, 65_536)

    def refusal(self, game: Game[Any]) -> str | None:
        traits = game.traits
        if not traits.hidden_information and (reason := seats_refusal(game)):
            return reason
        if traits.chance or traits.hidden_information or not traits.zero_sum:
            return "it needs a zero-sum game with no chance and nothing hidden"
        if not game.compiles:
            return "its rules are not written to be compiled (try alphabeta)"
        if not availability.is_numba_installed():
            return availability.MISSING
        return super().refusal(game)

    def engine_for(self, game: Game[Any]) -> "Engine":
        if reason := self.refusal(game):
            raise SpecError(f"engine cannot play {game.spec}: {reason}.")
        availability.require_numba()
        from plyground_agents.engine.engine import Engine

        engine = Engine(game, self.table, self.threads)
        engine.use(self.model(game), may_reduce=self.depth is None)
        return engine

    def start(self, match: MatchInfo) -> None:
        if match.game is None:
            raise LookupError(NO_RULES)
        self._engine = self.engine_for(match.game)
        from plyground_agents.engine.traps import TrapFinder

        self._trap_finder = TrapFinder(match.game, self._engine)

    def choose(self, turn: Turn) -> Move:
        moves, allowed = turn.rng.sample(turn.moves, len(turn.moves)), thinking_time(turn)
        if len(moves) == 1:
            return moves[0]
        budget, began = self.budget(max(0, allowed)), time.monotonic()
        found = self._engine.choose(turn.position, moves, budget)
        counts = self._engine.last_counts
        cut_short = counts.out_of_time and self.is_limited_by_clock(allowed)
        if not found:
            turn.report = Report(nodes=counts.nodes, cut_short=cut_short)
            return moves[0]
        spare = remaining_budget(budget, counts.nodes, time.monotonic() - began)
        move, more_nodes = self._trap_finder.choose(turn.position, moves, found, spare)
        value, depth = self._engine.utility_of(found.value), min(found.depth, MAX_DEPTH)
        turn.report = Report(value, depth, counts.nodes + more_nodes, cut_short)
        return move
