"""Chooses where a program runs, and starts each kind of machine when it is first needed."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Awaitable, Callable

from plyground_server.launch.local import LocalMachine
from plyground_server.launch.machine import Launch, Machine, Process

# Makes the referee serve only launched agents at an address, and returns the bound address.
Listen = Callable[[str], Awaitable[str]]


class Machines(Machine):
    def __init__(self, referee: str, listen: Listen) -> None:
        self._referee, self._listen = referee, listen
        self._default: Machine | None = None
        self._containers: Machine | None = None
        self._starting = asyncio.Lock()

    async def use_cluster(self, address: str) -> None:
        from plyground_server.launch.ray.cluster import Cluster

        self._default = cluster = Cluster()
        await cluster.connect(address, self._listen)

    def capacity(self) -> float:
        return self._default.capacity() if self._default else math.inf

    @contextlib.asynccontextmanager
    async def run(self, launch: Launch) -> AsyncIterator[Process]:
        machine = await self._for_containers() if launch.program.image else self._for_processes()
        async with machine.run(launch) as process:
            yield process

    def find_children(self) -> None:
        for machine in filter(None, [self._default, self._containers]):
            machine.find_children()

    async def close(self) -> None:
        for machine in filter(None, [self._default, self._containers]):
            await machine.close()

    def _for_processes(self) -> Machine:
        self._default = self._default or LocalMachine(self._referee)
        return self._default

    async def _for_containers(self) -> Machine:
        from plyground_server.launch.container_limits import ContainerLimits
        from plyground_server.launch.containers import Containers

        async with self._starting:
            if not self._containers:
                self._containers = containers = Containers(await ContainerLimits.of_engine())
                await self._listen(f"unix://{containers.socket}")
                containers.socket.chmod(0o666)
            return self._containers
