"""Turns an outcome into a void attempt, if an agent's machine is to blame for it."""

import asyncio
from collections.abc import Sequence

from plyground_games import SEATS
from plyground_games.outcomes import Outcome, Void
from plyground_server.launch.machine import MachineFault
from plyground_server.referee.client import Client


def unless_a_machine_failed(ending: Outcome | Void, clients: Sequence[Client]) -> Outcome | Void:
    if isinstance(ending, Outcome):
        for seat, client in zip(SEATS, clients, strict=True):
            if client.process and (fault := client.process.fault(seat in ending.at_fault)):
                return Void(f"{fault}.")
    return ending


async def after_last_news(
    ending: Outcome, clients: Sequence[Client], began: float
) -> Outcome | Void:
    """Asks each machine. A forfeit on one that was lost, or has stalled, does not stand."""

    async def fault_of(client: Client) -> str:
        try:
            if client.process:
                await client.process.catch_up(began)
        except MachineFault as fault:
            return f"{fault}."
        return ""

    faults = await asyncio.gather(*map(fault_of, clients))
    for seat in ending.at_fault:
        if faults[seat]:
            return Void(faults[seat])
    return unless_a_machine_failed(ending, clients)
