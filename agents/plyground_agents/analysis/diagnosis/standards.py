"""The search that an agent is held to."""

import math
from dataclasses import dataclass
from typing import Any

from plyground_agents.builtin import built_in
from plyground_agents.builtin.searches import SearchAgent
from plyground_agents.search.requirements import require_two_in_turn, require_whole_tree
from plyground_common.errors import unknown
from plyground_games import Game, SpecError

_OPTIONS = {"minimax": ["depth"], "alphabeta": ["depth"], "expectimax": ["depth", "epsilon"]}
_DEEPEST = 10  # With two moves at each node, a deeper tree is still too large for a case.


@dataclass(frozen=True)
class Standard:
    text: str
    algorithm: str
    depth: float  # Infinite for a search to the end of the game.
    epsilon: float | None  # None unless the text gives it.
    has_strict_ties: bool

    @property
    def prunes(self) -> bool:
        return self.algorithm == "alphabeta"


def read_standard(text: str, game: Game[Any], has_strict_ties: bool = False) -> Standard:
    """Read a text such as "alphabeta:depth=3", or raise `SpecError` if it cannot be checked."""
    text = text.strip()
    algorithm, _, options = text.partition(":")
    if algorithm not in _OPTIONS:
        raise unknown("search", algorithm, _OPTIONS)
    agent = built_in(text)
    assert isinstance(agent, SearchAgent)
    given = [option.partition("=")[0].strip() for option in options.split(",") if option]
    if others := [name for name in given if name not in _OPTIONS[algorithm]]:
        allowed = " and ".join(_OPTIONS[algorithm])
        raise SpecError(f"A check of {algorithm} takes only {allowed}, so leave out {others[0]}.")
    require_two_in_turn(game, "A check of a search")
    require_whole_tree(game, "A check of a search")
    if reason := agent.refusal(game):
        raise SpecError(f"{algorithm} cannot search {game}: {reason}.")
    if not agent.depth and game.traits.positions_recur:
        raise SpecError(f"Give the depth that the agent searches to, as in {algorithm}:depth=3.")
    if agent.depth and agent.depth > _DEEPEST:
        raise SpecError(
            f"A search can be checked to a depth of {_DEEPEST}. "
            "Leave out the depth of one that goes to the end of the game."
        )
    epsilon = getattr(agent, "epsilon") if "epsilon" in given else None  # noqa: B009
    if epsilon not in (None, 1):
        raise SpecError("Only expectimax against a random opponent can be checked: epsilon=1.")
    return Standard(text, algorithm, agent.depth or math.inf, epsilon, has_strict_ties)
