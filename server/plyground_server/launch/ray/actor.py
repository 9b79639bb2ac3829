"""The Ray actor that runs one agent on a node, and reports its status."""

import asyncio
import contextlib
import time
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from plyground_common.errors import HostError
from plyground_sandbox.availability import why_unavailable
from plyground_server.launch.local import LocalMachine
from plyground_server.launch.machine import Exit, Launch
from plyground_server.launch.probe import code_digest
from plyground_server.launch.process_trees import CpuTimes, Usage
from plyground_server.launch.ray.connection import OTHER_VERSION, token_files

_SAMPLE_SECONDS = 0.05
_CPU_TIMES_SECONDS = 0.02
_CPU_TIMES_KEPT = 50_000
# A node that goes down kills its processes one by one, and may reach the agent before its actor.
_SHUTDOWN_SECONDS = 1.0
_MAX_REPORT_GAP_SECONDS = 2.0
_STALL_SECONDS = 1.0  # A longer gap between samples is a stall, as the referee always polls.
_REPORT_GAP_SHARE = 0.1  # Of the process's age.


class Status(NamedTuple):
    usage: Usage
    output: str
    exit: Exit | None
    stalls: int = 0  # Of the node or of its network, so far.
    fault: str = ""  # The result of `Process.fault`, if the agent has not forfeited.
    fault_if_forfeited: str = ""
    clock: float = 0.0  # The node's time.monotonic, as it sent this.


class AgentActor:
    async def start(self, launch: Launch, referee: str, digest: str) -> None:
        if code_digest() != digest:
            raise HostError(OTHER_VERSION)
        if launch.program.is_sandboxed and (reason := await asyncio.to_thread(why_unavailable)):
            raise HostError(
                f"A node of the cluster has no sandbox: {reason}. Add --no-sandbox to accept that "
                "agents can read and change all of its user's files."
            )
        launch = replace(launch, private=[*launch.private, *token_files()])
        self._stack, self._launch = contextlib.AsyncExitStack(), launch
        self._machine = LocalMachine(referee, hosts_referee=False)
        self._stack.push_async_callback(self._machine.close)
        self._process = await self._stack.enter_async_context(self._machine.run(launch))
        self._exit = asyncio.create_task(self._wait())
        self._usage, self._peak = Usage(0, 0), 0
        self._stalls, self._last_sample_at = 0, time.monotonic()
        self._cpu_times = deque([(time.monotonic(), CpuTimes())], _CPU_TIMES_KEPT)
        self._stack.callback(asyncio.create_task(self._record_cpu_times()).cancel)

    async def status(self) -> Status:
        return self._with_peak(self._sample())._replace(
            output=self._process.take_output(),
            fault=self._process.fault(has_forfeited=False),
            fault_if_forfeited=self._process.fault(has_forfeited=True),
        )

    async def cpu_times_since(self, moment: float) -> CpuTimes:
        earlier = (times for at, times in reversed(self._cpu_times) if at <= moment)
        return self._process.cpu_times().since(next(earlier, self._cpu_times[0][1]))

    async def next_status(self) -> Status:
        """Wait until a report is due. Reports get rarer with age, as each costs the referee 1 ms.

        This report carries no output, which could otherwise reach the referee after its match.
        """
        before = self._usage
        due = time.monotonic() + min(_MAX_REPORT_GAP_SECONDS, self._process.age * _REPORT_GAP_SHARE)
        while True:
            await asyncio.sleep(_SAMPLE_SECONDS)
            status = self._sample()
            if status.exit:
                return await self.status()
            is_urgent = self._launch.has_cpu_limit and status.usage != before
            if is_urgent or self._peak > self._launch.memory or time.monotonic() > due:
                return self._with_peak(status)

    async def kill(self) -> None:
        self._process.kill()

    async def stop(self) -> None:
        if hasattr(self, "_stack"):
            await self._stack.aclose()

    def _sample(self) -> Status:
        if time.monotonic() - self._last_sample_at > _STALL_SECONDS:
            self._stalls += 1
        self._last_sample_at = time.monotonic()
        self._machine.find_children()
        self._usage = self._process.measure(self._launch.memory)
        self._peak = max(self._peak, self._usage.memory)
        if self._peak > self._launch.memory:
            self._process.kill()  # Waiting for the referee could exhaust the node's memory.
        exit = self._exit.result() if self._exit.done() else None
        return Status(self._usage, "", exit, self._stalls, clock=time.monotonic())

    async def _record_cpu_times(self) -> None:
        while True:
            await asyncio.sleep(_CPU_TIMES_SECONDS)
            if (times := self._process.cpu_times()) != self._cpu_times[-1][1]:
                self._cpu_times.append((time.monotonic(), times))

    def _with_peak(self, status: Status) -> Status:
        """Put the peak memory since the last report in place of the current memory."""
        peak, self._peak = self._peak, 0
        return status._replace(usage=status.usage._replace(memory=peak))

    async def _wait(self) -> Exit:
        exit = await self._process.wait()
        if exit.status < 0:
            await asyncio.sleep(_SHUTDOWN_SECONDS)
        return exit
