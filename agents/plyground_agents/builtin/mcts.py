"""The agent that plays by Monte Carlo tree search."""

from dataclasses import dataclass
from typing import Any

from plyground_agents.agent import Report, Turn
from plyground_agents.builtin.base import NO_RULES, LimitedAgent
from plyground_agents.pacing import thinking_time
from plyground_agents.search.mcts import mcts
from plyground_common.options import require_range
from plyground_games import Game, Move


@dataclass
class MctsAgent(LimitedAgent):
    exploration: float = 0.7  # UCT's constant, for utilities from 0 to 1.

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("exploration", self.exploration, 0, 100)

    def refusal(self, game: Game[Any]) -> str | None:
        if game.traits.hidden_information:
            return "it needs to see the whole position"
        return super().refusal(game)

    def choose(self, turn: Turn) -> Move:
        if turn.game is None:
            raise LookupError(NO_RULES)
        if len(turn.moves) == 1:
            return turn.moves[0]
        allowed = thinking_time(turn)
        budget = self.budget(allowed)
        found = mcts(turn.game, turn.position, turn.seat, budget, turn.rng, self.exploration)
        cut_short = found.out_of_time and self.is_limited_by_clock(allowed)
        turn.report = Report(found.value, nodes=found.nodes, cut_short=cut_short)
        return found.move
