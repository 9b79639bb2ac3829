"""Gives each entry in a tournament a name of its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from plyground_agents.spec.kinds import AgentSpec, StoredSpec
from plyground_common.errors import Refusal
from plyground_server.identity import checked_name

Spec = TypeVar("Spec", bound=AgentSpec)


def named_apart(agents: Sequence[Spec]) -> list[Spec]:
    """Agents that were given no name, and would share one, become `random` and `random#2`."""
    named = [replace(agent, name=checked_name(agent.name)) for agent in agents]
    taken = {agent.name for agent in named if agent.was_named}
    for place, agent in enumerate(named):
        if agent.was_named or isinstance(agent, StoredSpec):
            continue
        name, copies = agent.name, 1
        while name in taken:
            copies += 1
            name = f"{agent.name}#{copies}"
        taken.add(name)
        named[place] = replace(agent, name=name)
    return named


def refuse_namesakes(agents: Sequence[AgentSpec]) -> None:
    """In a gauntlet, numbering agents by their place would let one change another's seeds."""
    by_name: dict[str, AgentSpec] = {}
    for agent in agents:
        if by_name.setdefault(entry_name(agent), agent) != agent:
            raise Refusal(
                f"Two agents are called {agent.name!r}. In a gauntlet each needs a name of its "
                "own: enter their folders, or write NAME=FILE."
            )


def entry_name(agent: AgentSpec) -> str:
    """A stored version may play beside the current one, under the same agent's name."""
    if isinstance(agent, StoredSpec) and not agent.was_named:
        return f"{agent.name}@{agent.label}"
    return agent.name
