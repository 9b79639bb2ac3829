"""Lets a `stdio:`, `uci:` or `gtp:` program play as an agent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from plyground_agents.adapters.stdio import LineAgent
from plyground_agents.agent import Agent


@dataclass
class Bridge:
    """An agent factory. Each program plays one match at a time, and waits in `idle` for another."""

    make_agent: Callable[[list[Any]], Agent]
    games: Sequence[str] = ()
    idle: list[Any] = field(default_factory=list)

    def __call__(self) -> Agent:
        return self.make_agent(self.idle)

    def close(self) -> None:
        for program in self.idle:
            program.close()


def bridge_to(
    kind: str, command: Sequence[str], options: str = "", *, knows_seats: bool = False
) -> Bridge:
    if kind == "stdio":
        return Bridge(partial(LineAgent, command, knows_seats))
    if kind == "gtp":
        from plyground_agents.adapters.gtp import GtpAgent

        return Bridge(partial(GtpAgent, command), games=("openspiel",))
    from plyground_agents.adapters.uci import UciAgent
    from plyground_agents.adapters.uci_options import read_options

    return Bridge(partial(UciAgent, command, read_options(options)), games=("chess",))
