"""What the built-in agents share: an evaluation, and limits."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from plyground_agents.agent import Agent, MatchInfo
from plyground_agents.search.deepening import MAX_DEPTH, Budget
from plyground_agents.search.tree import Evaluation
from plyground_common.options import Seconds, require_range
from plyground_games import Game, SpecError
from plyground_games.seats import MAX_SEATS

if TYPE_CHECKING:
    from plyground_agents.search.models import Model

NO_RULES = "This agent needs the game's rules, and they are not installed here."

# Every search gets the same number of nodes, so results do not depend on the machine, and
# better pruning gives stronger play.
DEFAULT_NODES = 2000


@dataclass
class BuiltIn(Agent):
    max_seats = MAX_SEATS  # `refusal` says which games each agent cannot play.

    def refusal(self, game: Game[Any]) -> str | None:
        """The reason why this agent cannot play the game, or None if it can."""
        return None if game.can_offer_moves else "the game lists no moves, and has no `propose`"

    def for_new_match(self) -> Self:
        """Return a copy with the same options, and with nothing left from a match."""
        return replace(self)


@dataclass
class EvaluatingAgent(BuiltIn):
    eval: str | None = field(default=None, kw_only=True)  # A model's file, or "learned".

    def model(self, game: Game[Any]) -> "Model | None":
        if self.eval is not None and game not in self._models:
            from plyground_agents.search.models.files import load_model  # It loads NumPy.

            self._models[game] = load_model(self.eval, game)
        return self._models.get(game)

    def for_new_match(self) -> Self:
        copy = super().for_new_match()
        copy._models = self._models  # So one version has one model, even if its file changes.
        return copy

    def evaluation(self, game: Game[Any]) -> Evaluation | None:
        model = self.model(game)
        return model.evaluator(game) if model else None

    def start(self, match: MatchInfo) -> None:
        if match.game:
            self.model(match.game)  # Load the model before the clock starts.

    def refusal(self, game: Game[Any]) -> str | None:
        if self.eval is not None and game.traits.seats > 2:
            return "a model evaluates only games of two seats (leave out eval)"
        try:
            self.model(game)
        except SpecError as error:
            return str(error).removesuffix(".")
        return super().refusal(game)

    @cached_property
    def _models(self) -> "dict[Game[Any], Model]":
        return {}


@dataclass
class LimitedAgent(BuiltIn):
    """An agent that searches until it reaches one of its limits, or its clock's."""

    nodes: int | None = None
    time: Seconds | None = None

    def __post_init__(self) -> None:
        require_range("nodes", self.nodes, 1, 10**12)
        require_range("time, in seconds,", self.time, 0.001, 86_400)

    @property
    def has_limit(self) -> bool:
        return (self.nodes, self.time) != (None, None)

    def budget(self, seconds: float = math.inf) -> Budget:
        nodes = self.nodes or (math.inf if self.has_limit else DEFAULT_NODES)
        return Budget(nodes=nodes, seconds=min(seconds, self.time or math.inf))

    def is_limited_by_clock(self, allowed_seconds: float) -> bool:
        """Whether the clock allows less time than the agent's own limit."""
        return allowed_seconds < (self.time or math.inf)


@dataclass
class DeepeningAgent(LimitedAgent, EvaluatingAgent):
    """An agent that searches by iterative deepening, and evaluates the leaves."""

    depth: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("depth", self.depth, 1, MAX_DEPTH)

    @property
    def has_limit(self) -> bool:
        return super().has_limit or self.depth is not None

    def budget(self, seconds: float = math.inf) -> Budget:
        return replace(super().budget(seconds), depth=self.depth or MAX_DEPTH)
