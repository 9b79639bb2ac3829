"""Collects what agents print once they are told that a match is over."""

import asyncio
import contextlib
import math
from collections.abc import Sequence

from plyground_server.launch.machine import MachineFault
from plyground_server.referee.client import Client

_LONGEST_WAIT_SECONDS = 5.0  # A runner gives `end` two seconds, and then its process two to exit.


async def output_after_end(clients: Sequence[Client]) -> list[str]:
    """Waits for each match's own process to end. Any other keeps its output for its next match."""
    return await asyncio.gather(*map(_output_after_end, clients))


async def let_output_arrive() -> None:
    """What an agent printed just before its last word needs two turns of the loop to be read."""
    for _ in range(2):
        await asyncio.sleep(0)


async def _output_after_end(client: Client) -> str:
    if not client.is_afresh or not client.process or not client.is_listening:
        return ""
    if not client.has_runner and client.outbox:
        client.outbox.close()  # Such a program exits when its stream ends.
    with contextlib.suppress(TimeoutError, MachineFault):
        async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
            await client.done.wait()
            await client.process.catch_up(since=math.inf)
    await let_output_arrive()
    return client.process.output.take()
