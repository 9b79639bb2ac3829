"""A Ray cluster, as the referee sees it."""

import asyncio
import contextlib
import itertools
import logging
import math
import pickle
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from plyground_common.errors import HostError
from plyground_common.processes import own_group
from plyground_server.launch.machine import Exit, Launch, Machine, MachineFault, Process
from plyground_server.launch.probe import code_digest
from plyground_server.launch.process_trees import CpuTimes, Usage
from plyground_server.launch.ray.actor import Status
from plyground_server.launch.ray.connection import check_address

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 60
_PLACEMENT_SECONDS = 45  # Others may have taken the CPUs that we counted on.
_STOP_SECONDS = 1.0
_CAPACITY_POLL_SECONDS = 0.5
_CONNECTION_LOST = "The connection to the Ray cluster was lost."


class Cluster(Machine):
    def __init__(self) -> None:
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._tasks: list[asyncio.Task[None]] = []
        self._capacity = 0

    async def connect(self, address: str, listen: Callable[[str], Awaitable[str]]) -> None:
        await asyncio.to_thread(check_address, address)
        self._driver = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.driver"),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            **own_group(),
        )
        self._tasks.append(asyncio.create_task(self._read_answers()))
        try:
            host = await asyncio.wait_for(self._call("connect", address), _CONNECT_SECONDS)
        except TimeoutError:
            raise HostError(f"What answers at {address} is no Ray cluster's head.") from None
        self._referee = await listen(f"[{host}]:0" if ":" in host else f"{host}:0")
        self._digest = code_digest()
        self._tasks.append(asyncio.create_task(self._poll_capacity()))

    def capacity(self) -> float:
        if self._is_disconnected:
            raise HostError(_CONNECTION_LOST)
        return self._capacity

    @contextlib.asynccontextmanager
    async def run(self, launch: Launch) -> AsyncIterator[Process]:
        key = next(self._ids)
        await self._call("reserve", key)
        process = _Process(partial(self._call, "ask", key), (launch, self._referee, self._digest))
        try:
            yield process
        finally:
            await process.stop()
            with contextlib.suppress(HostError):
                await self._call("release", key)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._tasks and self._driver.stdin:
            self._driver.stdin.close()
            try:
                await asyncio.wait_for(self._driver.wait(), _STOP_SECONDS)
            except TimeoutError:
                self._driver.kill()
                await self._driver.wait()

    @property
    def _is_disconnected(self) -> bool:
        return self._tasks[0].done()  # The task that reads the driver's answers.

    async def _call(self, method: str, *arguments: object) -> Any:
        assert self._driver.stdin
        if self._is_disconnected:
            raise HostError(_CONNECTION_LOST)
        id = next(self._ids)
        self._waiting[id] = answer = asyncio.Future[Any]()
        self._driver.stdin.write(pickle.dumps((id, method, arguments)))
        result = await answer
        if isinstance(result, Exception):
            raise result
        return result

    async def _read_answers(self) -> None:
        assert self._driver.stdout
        read = self._driver.stdout.readexactly
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                size = int.from_bytes(await read(4))
                self._answer(*pickle.loads(await read(size)))
        for id in list(self._waiting):
            self._answer(id, HostError(_CONNECTION_LOST))

    def _answer(self, id: int, result: object) -> None:
        answer = self._waiting.pop(id)
        if not answer.done():
            answer.set_result(result)

    async def _poll_capacity(self) -> None:
        low_polls = 0  # In a row. Ray's own count lags by one or two polls.
        while not self._is_disconnected:
            with contextlib.suppress(HostError):
                self._capacity = await self._call("capacity")
            low_polls = low_polls + 1 if self._capacity < 2 else 0
            if low_polls == 10:
                log.warning("Waiting for the cluster to have two CPUs free, as a match needs.")
            await asyncio.sleep(_CAPACITY_POLL_SECONDS)


class _Process(Process):
    reports_late = True
    is_remote = True

    def __init__(self, ask: Callable[..., Awaitable[Any]], start: tuple[object, ...]) -> None:
        super().__init__()
        self._ask = ask
        self._status = Status(Usage(0, 0), "", None)
        self._peak = 0  # The peak memory since the last `measure`.
        self._stalled_at = -math.inf
        self._clock_leads: deque[float] = deque(maxlen=16)
        self._has_ended = False  # True only if the node was still there when it ended.
        self._running = asyncio.create_task(self._run(start))
        self._killing: asyncio.Future[Any] | None = None

    def measure(self, memory_limit: float) -> Usage:
        memory, self._peak = max(self._peak, self._status.usage.memory), 0
        return self._status.usage._replace(memory=memory)

    @property
    def seconds_since_stall(self) -> float:
        return time.monotonic() - self._stalled_at

    async def recent_cpu_times(self, seconds: float) -> CpuTimes:
        # Reports take time to arrive, so the fastest shows best how far the node's clock leads.
        node_time = time.monotonic() + max(self._clock_leads, default=0)
        times: CpuTimes = await self._ask("cpu_times_since", node_time - seconds)
        return times

    def fault(self, has_forfeited: bool) -> str:
        return self._status.fault_if_forfeited if has_forfeited else self._status.fault

    def kill(self) -> None:
        if self.started_at and not self._killing:
            self._killing = asyncio.gather(self._ask("kill"), return_exceptions=True)

    async def wait(self) -> Exit:
        return await asyncio.shield(self._running)

    async def refresh(self) -> None:
        try:
            if self.started_at:
                self._note(await self._ask("status"))
        except MachineFault:
            if not self._has_ended:
                raise

    async def stop(self) -> None:
        self._running.cancel()
        await asyncio.gather(self._running, return_exceptions=True)
        with contextlib.suppress(OSError, HostError):
            if self.started_at:
                await asyncio.wait_for(self._ask("stop"), _STOP_SECONDS)
                self._has_ended = True

    async def _run(self, start: tuple[object, ...]) -> Exit:
        try:
            await asyncio.wait_for(self._ask("start", *start), _PLACEMENT_SECONDS)
        except TimeoutError:
            raise MachineFault("The cluster had no CPU free for an agent") from None
        self.started_at = time.monotonic()
        while not self._status.exit:
            self._note(await self._ask("next_status"))
        self._has_ended = True
        return self._status.exit

    def _note(self, status: Status) -> None:
        self._clock_leads.append(status.clock - time.monotonic())
        if not status.fault_if_forfeited:  # Periodic reports do not check for faults.
            known = self._status
            status = status._replace(fault=known.fault, fault_if_forfeited=known.fault_if_forfeited)
        if status.stalls > self._status.stalls:
            self._stalled_at = time.monotonic()
        self._status, self._peak = status, max(self._peak, status.usage.memory)
        self.output.add(status.output.encode())
