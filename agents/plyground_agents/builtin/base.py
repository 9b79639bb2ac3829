"""What the built-in agents share: an evaluation, and limits."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from plyground_agents.agent import Agent, MatchInfo
from plyground_agents.search.deepening import MAX_DEPTH, Budget
from plyground_agents.search.tree import Evaluation
from plyground_common.options import Seconds, require_range
from plyground_games import Game, SpecError

if TYPE_CHECKING:
    from plyground_agents.learning.model import Model

NO_RULES = "A search needs the game's rules, and they are not installed here."

# The same for every search, so that results do not depend on the machine, and pruning shows
# as strength.
DEFAULT_NODES = 2000


@dataclass
class BuiltIn(Agent):
    def refusal(self, game: Game[Any]) -> str | None:
        """Why this agent cannot play a game, if it cannot."""
        return None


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
class LimitedAgent(BuiltIn):
    """Searches until the first of its limits, or the clock, stops it."""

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


@dataclass
class DeepeningAgent(LimitedAgent, EvaluatingAgent):
    """Goes one ply further each time, and evaluates where it stops."""

    depth: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("depth", self.depth, 1, MAX_DEPTH)

    @property
    def has_limit(self) -> bool:
        return super().has_limit or self.depth is not None

    def budget(self, seconds: float = math.inf) -> Budget:
        return replace(super().budget(seconds), depth=self.depth or MAX_DEPTH)
