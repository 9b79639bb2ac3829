"""Chooses the adapter through which a `stdio:` or `uci:` program plays as an agent."""

from collections.abc import Sequence
from typing import Protocol

from plyground_agents.adapters.stdio import StdioBridge
from plyground_agents.agent import Agent


class ProgramAgents(Protocol):
    def __call__(self) -> Agent: ...

    def close(self) -> None: ...


def bridge_to(kind: str, command: Sequence[str], options: str = "") -> ProgramAgents:
    if kind == "stdio":
        return StdioBridge(command)
    from plyground_agents.adapters.uci import UciBridge
    from plyground_agents.adapters.uci_options import read_options

    return UciBridge(command, read_options(options))
