"""Chooses where a program runs, and starts each kind of machine when it is first needed."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Awaitable, Callable

from plyground_server.launch.local import LocalMachine
from plyground_server.launch.machine import Launch, Machine, Process

# Has the referee serve launched agents, and nothing else, at an address. Gives the bound one.
Listen = Callable[[str], Awaitable[str]]


class Machines(Machine):
    def __init__(self, referee: str, listen: Listen) -> None:
        self._referee, self._listen = referee, listen
        self._usual: Machine | None = None
        self._containers: Machine | None = None
        self._starting = asyncio.Lock()

    async def use_cluster(self, address: str) -> None:
        from plyground_server.launch.ray.cluster import Cluster

        self._usual = cluster = Cluster()
        await cluster.connect(address, self._listen)

    def room(self) -> float:
        return self._usual.room() if self._usual else math.inf

    @contextlib.asynccontextmanager
    async def run(self, launch: Launch) -> AsyncIterator[Process]:
        machine = await self._for_images() if launch.program.image else self._for_the_rest()
        async with machine.run(launch) as process:
            yield process

    def look_around(self) -> None:
        for machine in filter(None, [self._usual, self._containers]):
            machine.look_around()

    async def close(self) -> None:
        for machine in filter(None, [self._usual, self._containers]):
            await machine.close()

    def _for_the_rest(self) -> Machine:
        self._usual = self._usual or LocalMachine(self._referee)
        return self._usual

    async def _for_images(self) -> Machine:
        from plyground_server.launch.containers import Containers

        async with self._starting:
            if not self._containers:
                self._containers = containers = Containers()
                await self._listen(f"unix://{containers.socket}")
                containers.socket.chmod(0o666)
            return self._containers
