"""The agents that come with Plyground. An agent's fields are its options."""

from dataclasses import dataclass

from plyground_agents.agent import Turn
from plyground_agents.builtin.base import NO_RULES, BuiltIn
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.builtin.mcts import MctsAgent
from plyground_agents.builtin.searches import (
    AlphaBetaAgent,
    ExpectimaxAgent,
    GreedyAgent,
    MaxnAgent,
    MinimaxAgent,
    SuboptimalMinAgent,
)
from plyground_common.errors import unknown
from plyground_common.options import parse_options
from plyground_games import Move


@dataclass
class RandomAgent(BuiltIn):
    def choose(self, turn: Turn) -> Move:
        if turn.move_texts:
            return turn.rng.choice(turn.move_texts)
        if turn.game is None:
            raise LookupError(NO_RULES)
        return turn.game.random_move(turn.position, turn.seat, turn.rng)


BUILT_IN: dict[str, type[BuiltIn]] = {
    "random": RandomAgent,
    "minimax": MinimaxAgent,
    "alphabeta": AlphaBetaAgent,
    "expectimax": ExpectimaxAgent,
    "suboptimal-min": SuboptimalMinAgent,
    "greedy": GreedyAgent,
    "maxn": MaxnAgent,
    "mcts": MctsAgent,
    "engine": EngineAgent,
}

# An agent's revision is part of its version. Raise it when the agent would play any move
# differently, even through a game's evaluation. A test checks recorded moves.
REVISIONS = dict.fromkeys(BUILT_IN, 1)
SHIPPED_MODEL_CHANGES = 1  # Raise it when a model that `eval=learned` names is replaced.


def revision_of(text: str) -> int:
    """The revision of `KIND[:key=value,…]`, as a version's text has it. 0 for an unknown kind."""
    kind, _, options = text.partition(":")
    if kind not in REVISIONS:
        return 0
    return REVISIONS[kind] + (SHIPPED_MODEL_CHANGES if "eval=learned" in options.split(",") else 0)


def built_in(text: str) -> BuiltIn:
    """The agent for `KIND[:key=value,…]`."""
    kind, _, options = text.strip().partition(":")
    if kind not in BUILT_IN:
        raise unknown("built-in agent", kind, BUILT_IN)
    return BUILT_IN[kind](**parse_options(kind, BUILT_IN[kind], options))
