"""Starts an agent's runner, sends it probes, and holds it to limits on time and memory.

Time that the agent waits for a CPU is not counted, so the limits do not depend on the load.
"""

import asyncio
import contextlib
import json
import secrets
import time
from collections.abc import Awaitable
from typing import Any, TypeVar

from plyground_agents.runner.channel import LONGEST_OBSERVATION
from plyground_agents.runner.template import EXIT_SECONDS
from plyground_agents.watching.probes import Probe
from plyground_common.errors import HostError, Refusal
from plyground_common.wording import megabytes
from plyground_server.launch.local import LocalMachine
from plyground_server.launch.machine import Launch, Process
from plyground_server.launch.process_trees import Unmeasurable
from plyground_server.referee.cpu_waits import uncharged_seconds
from plyground_server.settings import Limits

T = TypeVar("T")
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

PROBE_SECONDS = 20.0
CHECK_SECONDS = 120.0
_FREE_START_SECONDS = 2.0  # Without a fork, each probe needs a start, which is mostly our work.
_SAMPLE_SECONDS = 0.1
_LONGEST_GAP_SECONDS = 0.5  # A longer gap between samples means that this process was held up.


class OutOfTime(Refusal):
    """An agent has used all the time that one check allows."""

    def __init__(self, slowest: Probe) -> None:
        super().__init__(f"The agent took over {CHECK_SECONDS:g} s in all, which is the limit.")
        self.slowest = slowest


class _NoAnswer(Exception):
    """The agent exited, or exceeded a limit. The message is a sentence that says which."""


class Prober:
    """Starts the runner when it is first needed, and again whenever it cannot go on."""

    def __init__(self, launch: Launch, game_spec: str, limits: Limits) -> None:
        self._launch, self._game_spec, self._limits = launch, game_spec, limits
        self._server: asyncio.Server | None = None
        self._connections: asyncio.Queue[Streams] = asyncio.Queue()
        self._running = contextlib.AsyncExitStack()
        self._streams: Streams | None = None
        self._seconds = 0.0  # The agent's, over all probes.
        self._slowest = (0.0, Probe())

    async def ask(self, probe: Probe) -> dict[str, Any]:
        """Return the runner's answer, which has an `observation` or a `failure`."""
        if self._seconds > CHECK_SECONDS:
            raise OutOfTime(self._slowest[1])
        before = self._seconds
        try:
            answer = await self._exchange(probe, self._streams or await self._start())
        except _NoAnswer as error:
            if fault := self._process.fault(has_forfeited=True):
                raise HostError(f"{fault}.") from None
            answer = {"failure": str(error)}
        if self._seconds - before > self._slowest[0]:
            self._slowest = (self._seconds - before, probe)
        if not answer.get("can_go_on"):
            await self._stop()
        return answer

    async def close(self) -> None:
        await self._stop()
        if self._server:
            self._server.close()
            await self._machine.close()

    async def _start(self) -> Streams:
        if not self._server:
            self._server = await asyncio.start_server(
                self._accept, "127.0.0.1", limit=LONGEST_OBSERVATION
            )
            self._machine = LocalMachine(f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}")
        self._connections = asyncio.Queue()
        try:
            self._process = await self._running.enter_async_context(self._machine.run(self._launch))
        except OSError as error:
            raise HostError(f"The agent's process cannot be started: {error}.") from error
        self._streams = await self._within_limits(
            self._connections.get(), self._limits.startup_time, "to start", _FREE_START_SECONDS
        )
        self._running.callback(self._streams[1].close)
        self._process.find_children()
        return self._streams

    async def _stop(self) -> None:
        self._streams = None
        await self._running.aclose()

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        expected = f"{self._launch.token}\n".encode()
        with contextlib.suppress(OSError, EOFError):
            if secrets.compare_digest(await reader.readexactly(len(expected)), expected):
                self._connections.put_nowait((reader, writer))
                return
        writer.close()

    async def _exchange(self, probe: Probe, streams: Streams) -> dict[str, Any]:
        reader, writer = streams
        request = {"step": "watch", "game_spec": self._game_spec, "probe": vars(probe)}
        writer.write(json.dumps(request, default=list).encode() + b"\n")
        answer = await self._within_limits(_receive(reader), PROBE_SECONDS, "for one move")
        if answer is None:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._check_exit(), EXIT_SECONDS)
            raise _NoAnswer("The agent's process gave no answer that could be read.")
        return answer

    async def _within_limits(
        self, work: Awaitable[T], seconds: float, purpose: str, free_seconds: float = 0
    ) -> T:
        """Wait for something that the runner is to do, or raise `_NoAnswer`."""
        stopwatch = _Stopwatch(self._process)
        task, exiting = asyncio.ensure_future(work), asyncio.create_task(self._process.wait())
        try:
            while True:
                await asyncio.wait([task], timeout=_SAMPLE_SECONDS)
                if task.done():
                    return task.result()
                if exiting.done():
                    await self._check_exit()
                self._process.find_children()
                self._check_memory()
                if stopwatch.sample() > seconds:
                    raise _NoAnswer(f"The agent took over {seconds:g} s {purpose}.")
        finally:
            task.cancel()
            exiting.cancel()
            self._seconds += max(0, stopwatch.total() - free_seconds)

    async def _check_exit(self) -> None:
        raise _NoAnswer(f"The agent's process {await self._process.wait()}.")

    def _check_memory(self) -> None:
        most = self._limits.memory
        with contextlib.suppress(Unmeasurable):
            if self._process.measure(most).memory > most:
                raise _NoAnswer(f"The agent used over {megabytes(most)} of memory.")


class _Stopwatch:
    """Measures the time that a process computes or sleeps, from now on."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._first = process.cpu_times()
        self._sampled_at = time.monotonic()
        self._elapsed = self._sampled = 0.0

    def sample(self) -> float:
        earlier, self._sampled_at = self._sampled_at, time.monotonic()
        self._elapsed += min(self._sampled_at - earlier, _LONGEST_GAP_SECONDS)
        times = self._process.cpu_times().since(self._first)
        self._sampled = self._elapsed - uncharged_seconds(times, self._elapsed)
        return self._sampled

    def total(self) -> float:
        """A fork that has ended leaves its CPU time to be read, but not its waits for a CPU."""
        return max(self._sampled, self._process.cpu_times().since(self._first).cpu_seconds)


async def _receive(reader: asyncio.StreamReader) -> dict[str, Any] | None:
    try:
        answer = json.loads(await reader.readline())
    except (OSError, RecursionError, ValueError):
        return None
    return answer if isinstance(answer, dict) else None
