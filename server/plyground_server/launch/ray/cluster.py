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
from plyground_server.launch.machine import Exit, Launch, Machine, MachineFault, Process
from plyground_server.launch.probe import code_digest
from plyground_server.launch.process_trees import Pace, Usage
from plyground_server.launch.ray.connection import check_address
from plyground_server.launch.ray.keeper import News

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 60
_PLACEMENT_SECONDS = 45  # Others may have taken the CPUs that we counted on.
_STOP_SECONDS = 1.0
_ROOM_SECONDS = 0.5
_GONE = "The connection to the Ray cluster was lost."


class Cluster(Machine):
    def __init__(self) -> None:
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._tasks: list[asyncio.Task[None]] = []
        self._room = 0

    async def connect(self, address: str, listen: Callable[[str], Awaitable[str]]) -> None:
        await asyncio.to_thread(check_address, address)
        self._driver = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.driver"),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            start_new_session=True,  # Ctrl-C is for the referee.
        )
        self._tasks.append(asyncio.create_task(self._read_answers()))
        try:
            host = await asyncio.wait_for(self._call("connect", address), _CONNECT_SECONDS)
        except TimeoutError:
            raise HostError(f"What answers at {address} is no Ray cluster's head.") from None
        self._referee = await listen(f"[{host}]:0" if ":" in host else f"{host}:0")
        self._digest = code_digest()
        self._tasks.append(asyncio.create_task(self._watch_room()))

    def room(self) -> float:
        if self._tasks[0].done():
            raise HostError(_GONE)
        return self._room

    @contextlib.asynccontextmanager
    async def run(self, launch: Launch) -> AsyncIterator[Process]:
        await self._call("reserve", key := next(self._ids))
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

    async def _call(self, method: str, *arguments: object) -> Any:
        assert self._driver.stdin
        if self._tasks[0].done():
            raise HostError(_GONE)
        self._waiting[id := next(self._ids)] = answer = asyncio.Future[Any]()
        self._driver.stdin.write(pickle.dumps((id, method, arguments)))
        if isinstance(result := await answer, Exception):
            raise result
        return result

    async def _read_answers(self) -> None:
        assert self._driver.stdout
        read = self._driver.stdout.readexactly
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                self._answer(*pickle.loads(await read(int.from_bytes(await read(4)))))
        for id in list(self._waiting):
            self._answer(id, HostError(_GONE))

    def _answer(self, id: int, result: object) -> None:
        if not (answer := self._waiting.pop(id)).done():
            answer.set_result(result)

    async def _watch_room(self) -> None:
        cramped = 0  # For so many looks. Ray's own count lags by one or two.
        while not self._tasks[0].done():
            with contextlib.suppress(HostError):
                self._room = await self._call("room")
            if (cramped := cramped + 1 if self._room < 2 else 0) == 10:
                log.warning("Waiting for the cluster to have two CPUs free, as a match needs.")
            await asyncio.sleep(_ROOM_SECONDS)


class _Process(Process):
    lags = is_remote = True

    def __init__(self, ask: Callable[..., Awaitable[Any]], start: tuple[object, ...]) -> None:
        super().__init__()
        self._ask = ask
        self._news = News(Usage(0, 0), "", None)
        self._peak = 0  # Of memory, since it was last measured.
        self._stalled_at = -math.inf
        self._clock_leads: deque[float] = deque(maxlen=16)
        self._has_ended = False  # On a node that was still there.
        self._life = asyncio.create_task(self._live(start))
        self._killing: asyncio.Future[Any] | None = None

    def measure(self, memory_limit: float) -> Usage:
        memory, self._peak = max(self._peak, self._news.usage.memory), 0
        return self._news.usage._replace(memory=memory)

    async def pace_since(self, moment: float) -> Pace:
        # News takes time to come, so the quickest piece shows best how far the node's clock leads.
        pace: Pace = await self._ask("pace_since", moment + max(self._clock_leads, default=0))
        return pace

    def fault(self, has_forfeited: bool) -> str:
        return self._news.faults[has_forfeited]

    def kill(self) -> None:
        if self.started_at and not self._killing:
            self._killing = asyncio.gather(self._ask("kill"), return_exceptions=True)

    async def wait(self) -> Exit:
        return await asyncio.shield(self._life)

    async def catch_up(self, since: float) -> None:
        try:
            if self.started_at:
                self._note(await self._ask("news"))
        except MachineFault:
            if not self._has_ended:
                raise
        if self._stalled_at > since:
            raise MachineFault("A node of the cluster stalled")

    async def stop(self) -> None:
        self._life.cancel()
        await asyncio.gather(self._life, return_exceptions=True)
        with contextlib.suppress(OSError, HostError):
            if self.started_at:
                await asyncio.wait_for(self._ask("stop"), _STOP_SECONDS)
                self._has_ended = True

    async def _live(self, start: tuple[object, ...]) -> Exit:
        try:
            await asyncio.wait_for(self._ask("start", *start), _PLACEMENT_SECONDS)
        except TimeoutError:
            raise MachineFault("The cluster had no CPU free for an agent") from None
        self.started_at = time.monotonic()
        while not (exit := self._news.exit):
            self._note(await self._ask("next_news"))
        self._has_ended = True
        return exit

    def _note(self, news: News) -> None:
        self._clock_leads.append(news.clock - time.monotonic())
        if not news.faults[True]:  # Only news that was asked for looks for faults.
            news = news._replace(faults=self._news.faults)
        if news.stalls > self._news.stalls:
            self._stalled_at = time.monotonic()
        self._news, self._peak = news, max(self._peak, news.usage.memory)
        self.output.add(news.output.encode())
