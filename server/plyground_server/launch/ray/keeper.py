"""On a node: runs one agent as the referee would have, and says how it is doing."""

import asyncio
import contextlib
import time
from collections import deque
from typing import NamedTuple

from plyground_common.errors import HostError
from plyground_sandbox.availability import why_unavailable
from plyground_server.launch.local import LocalMachine
from plyground_server.launch.machine import Exit, Launch
from plyground_server.launch.probe import code_digest
from plyground_server.launch.process_trees import Pace, Usage
from plyground_server.launch.ray.connection import OTHER_VERSION

_SAMPLE_SECONDS = 0.05
_PACE_SECONDS = 0.02
_PACES_KEPT = 50_000
# A node that goes down kills its processes one by one, and may reach the agent before its keeper.
_SHUTDOWN_SECONDS = 1.0
_LONGEST_SILENCE_SECONDS = 2.0
_STALL_SECONDS = 1.0  # The referee is always asking, so looks should come at every sample.
_SILENCE_SHARE = 0.1  # Of its age.


class News(NamedTuple):
    usage: Usage
    output: str
    exit: Exit | None
    stalls: int = 0  # Of the node or of its network, so far.
    faults: tuple[str, str] = ("", "")  # The process's `fault`, without a forfeit and with one.
    clock: float = 0.0  # The node's time.monotonic, as it sent this.


class Keeper:
    async def start(self, launch: Launch, referee: str, digest: str) -> None:
        if code_digest() != digest:
            raise HostError(OTHER_VERSION)
        if launch.program.is_sandboxed and (reason := await asyncio.to_thread(why_unavailable)):
            raise HostError(
                f"A node of the cluster has no sandbox: {reason}. Add --no-sandbox to accept that "
                "agents can read and change all of its user's files."
            )
        self._stack, self._launch = contextlib.AsyncExitStack(), launch
        self._machine = LocalMachine(referee, is_referees=False)
        self._stack.push_async_callback(self._machine.close)
        self._process = await self._stack.enter_async_context(self._machine.run(launch))
        self._exit = asyncio.create_task(self._wait())
        self._usage, self._peak = Usage(0, 0), 0
        self._stalls, self._last_look = 0, time.monotonic()
        self._paces = deque([(time.monotonic(), Pace())], _PACES_KEPT)
        self._stack.callback(asyncio.create_task(self._record_paces()).cancel)

    async def news(self) -> News:
        faults = (self._process.fault(False), self._process.fault(True))
        news = self._with_peak(self._look())
        return news._replace(output=self._process.output.take(), faults=faults)

    async def pace_since(self, moment: float) -> Pace:
        earlier = (pace for at, pace in reversed(self._paces) if at <= moment)
        return self._process.pace().since(next(earlier, self._paces[0][1]))

    async def next_news(self) -> News:
        """Each costs the referee a millisecond, so they thin out once it has started up.

        Its output is kept until it is asked for, or it could reach the referee after its match.
        """
        before, now = self._usage, time.monotonic()
        age = now - (self._process.started_at or now)
        due = now + min(_LONGEST_SILENCE_SECONDS, age * _SILENCE_SHARE)
        while True:
            await asyncio.sleep(_SAMPLE_SECONDS)
            if (news := self._look()).exit:
                return await self.news()
            is_urgent = self._launch.has_cpu_limit and news.usage != before
            if is_urgent or self._peak > self._launch.memory or time.monotonic() > due:
                return self._with_peak(news)

    async def kill(self) -> None:
        self._process.kill()

    async def stop(self) -> None:
        if hasattr(self, "_stack"):
            await self._stack.aclose()

    def _look(self) -> News:
        self._stalls += time.monotonic() - self._last_look > _STALL_SECONDS
        self._last_look = time.monotonic()
        self._machine.look_around()
        self._usage = self._process.measure(self._launch.memory)
        self._peak = max(self._peak, self._usage.memory)
        if self._peak > self._launch.memory:
            self._process.kill()  # The node must not wait for the referee's word.
        exit = self._exit.result() if self._exit.done() else None
        return News(self._usage, "", exit, self._stalls, clock=time.monotonic())

    async def _record_paces(self) -> None:
        while True:
            await asyncio.sleep(_PACE_SECONDS)
            if (pace := self._process.pace()) != self._paces[-1][1]:
                self._paces.append((time.monotonic(), pace))

    def _with_peak(self, news: News) -> News:
        """Of memory, since the last news."""
        peak, self._peak = self._peak, 0
        return news._replace(usage=news.usage._replace(memory=peak))

    async def _wait(self) -> Exit:
        exit = await self._process.wait()
        await asyncio.sleep(_SHUTDOWN_SECONDS if exit.status < 0 else 0)
        return exit
