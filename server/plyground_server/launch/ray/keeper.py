"""On a node: runs one agent as the referee would have, and says how it is doing."""

import asyncio
import contextlib
import time
from typing import NamedTuple

from plyground_server.errors import HostError
from plyground_server.launch.local import LocalMachine
from plyground_server.launch.machine import Exit, Launch
from plyground_server.launch.probe import code_digest
from plyground_server.launch.ray.connection import OTHER_VERSION
from plyground_server.launch.trees import Pace, Usage

_SAMPLE_SECONDS = 0.05
# A node that goes down kills its processes one by one, and may reach the agent before its keeper.
_SHUTDOWN_SECONDS = 1.0
_LONGEST_SILENCE_SECONDS = 1.0


class News(NamedTuple):
    usage: Usage
    pace: Pace
    output: str
    exit: Exit | None


class Keeper:
    async def start(self, launch: Launch, referee: str, digest: str) -> None:
        if code_digest() != digest:
            raise HostError(OTHER_VERSION)
        self._stack, self._memory = contextlib.AsyncExitStack(), launch.memory
        self._machine = LocalMachine(referee, [], is_referees=False)
        self._stack.push_async_callback(self._machine.close)
        self._process = await self._stack.enter_async_context(self._machine.run(launch))
        self._exit = asyncio.create_task(self._wait())
        self._usage = Usage(0, 0)

    async def news(self) -> News:
        self._machine.look_around()
        self._usage = self._process.measure(self._memory)
        if self._usage.memory > self._memory:
            self._process.kill()  # The node must not wait for the referee's word.
        exit = self._exit.result() if self._exit.done() else None
        return News(self._usage, self._process.pace(), self._process.output.take(), exit)

    async def next_news(self) -> News:
        """Once there is some: an agent at rest costs the cluster little."""
        latest = time.monotonic() + _LONGEST_SILENCE_SECONDS
        while time.monotonic() < latest and not self._exit.done():
            await asyncio.sleep(_SAMPLE_SECONDS)
            self._machine.look_around()
            if self._process.measure(self._memory) != self._usage:
                break
        return await self.news()

    async def kill(self) -> None:
        self._process.kill()

    async def stop(self) -> None:
        if hasattr(self, "_stack"):
            await self._stack.aclose()

    async def _wait(self) -> Exit:
        exit = await self._process.wait()
        await asyncio.sleep(_SHUTDOWN_SECONDS if exit.status < 0 else 0)
        return exit
