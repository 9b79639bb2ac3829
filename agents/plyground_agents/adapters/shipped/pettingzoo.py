"""Plays a function `policy(observation, agent)`, as in a PettingZoo environment."""

import inspect
from collections.abc import Callable
from typing import Any

from plyground_agents.adapters.actions import move_for
from plyground_agents.adapters.encodings import encoding_of
from plyground_agents.agent import Agent, MatchInfo, Turn
from plyground_agents.loading import import_submission
from plyground_games import SpecError

policy = getattr(import_submission(), "policy", None)


def _takes_agent(function: Callable[..., Any]) -> bool:
    """Whether the second parameter is for the agent's name, and not a setting with a default."""
    second = list(inspect.signature(function).parameters.values())[1:2]
    return any(
        each.name == "agent" or (each.default is each.empty and each.kind < each.VAR_POSITIONAL)
        for each in second
    )


class Policy(Agent):
    max_seats = 8

    def start(self, match: MatchInfo) -> None:
        if not callable(policy):
            raise SpecError("adapter=pettingzoo needs a function `policy(observation, agent)`.")
        if match.game is None:
            raise SpecError(f"A policy needs the rules of {match.game_spec}, which are not here.")
        self._policy = policy
        self._encoding = encoding_of(match.game)
        self._name = [self._encoding.agent_names[match.seat]] if _takes_agent(policy) else []

    def choose(self, turn: Turn) -> str:
        observation, legal = self._encoding.read_turn(turn)
        return move_for(self._policy(observation, *self._name), legal)
