"""Voids an attempt if an agent's machine is to blame for its outcome."""

import asyncio
from collections.abc import Sequence

from plyground_games import SEATS
from plyground_games.outcomes import Outcome, Void
from plyground_server.launch.machine import MachineFault
from plyground_server.referee.clock import Stopwatch
from plyground_server.referee.session import AgentSession


def void_for_known_fault(
    ending: Outcome | Void, sessions: Sequence[AgentSession]
) -> Outcome | Void:
    """Return a `Void` if a machine is known to have spoiled the match, and otherwise `ending`."""
    if isinstance(ending, Outcome):
        for seat, session in zip(SEATS, sessions, strict=True):
            if session.process and (fault := session.process.fault(seat in ending.at_fault)):
                return Void(f"{fault}.")
    return ending


async def confirm_with_machines(
    outcome: Outcome, sessions: Sequence[AgentSession], since_start: Stopwatch
) -> Outcome | Void:
    """Fetch final usage. Void a forfeit if the agent's machine is lost or stalled in the match."""

    async def fault_of(session: AgentSession) -> str:
        if not session.process:
            return ""
        try:
            await session.process.refresh()
        except MachineFault as fault:
            return f"{fault}."
        has_stalled = session.process.seconds_since_stall < since_start.elapsed
        return "A node of the cluster stalled." if has_stalled else ""

    faults = await asyncio.gather(*map(fault_of, sessions))
    for seat in outcome.at_fault:
        if faults[seat]:
            return Void(faults[seat])
    return void_for_known_fault(outcome, sessions)
