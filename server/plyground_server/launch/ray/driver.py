"""Makes the referee's calls to Ray, in a process of its own, since Ray takes over signals.

It reads requests, and writes each one's answer when that is ready. It ends when its input does.
"""

import asyncio
import contextlib
import os
import pickle
import sys
from typing import Any, BinaryIO

import ray

from plyground_common.errors import HostError
from plyground_server.launch.machine import CannotRun, MachineFault
from plyground_server.launch.ray.connection import connect
from plyground_server.launch.ray.keeper import Keeper

_LAST_STOP_SECONDS = 2.0


class Driver:
    def __init__(self) -> None:
        self._keepers: dict[int, Any] = {}
        self._placed: set[int] = set()

    async def connect(self, address: str) -> str:
        """This machine's address, as the nodes know it."""
        connect(address)
        self._keeper = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(Keeper)
        return str(ray.util.get_node_ip_address())

    async def room(self) -> int:
        """The CPUs that are free or ours."""
        free, every = [
            (await asyncio.to_thread(count)).get("CPU", 0)
            for count in (ray.available_resources, ray.cluster_resources)
        ]
        return int(min(every, free + len(self._keepers)))

    async def reserve(self, key: int) -> None:
        self._keepers[key] = self._keeper.remote()

    async def ask(self, key: int, method: str, *arguments: object) -> object:
        if key not in self._keepers:
            raise MachineFault("An agent's process is gone")
        try:
            answer = await getattr(self._keepers[key], method).remote(*arguments)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError as error:
            if "ModuleNotFoundError" in str(error):
                raise HostError("Plyground is not installed on a node of the cluster.") from None
            raise MachineFault(f"A node of the cluster was lost ({type(error).__name__})") from None
        if key in self._keepers:
            self._placed.add(key)
        return answer

    async def release(self, key: int) -> None:
        self._placed.discard(key)
        ray.kill(self._keepers.pop(key))

    async def stop_all(self) -> None:
        stops = [self.ask(key, "stop") for key in self._placed]
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LAST_STOP_SECONDS):
                await asyncio.gather(*stops, return_exceptions=True)


async def serve(answers: BinaryIO) -> None:
    driver, running = Driver(), set[asyncio.Task[None]]()

    async def answer(id: int, method: str, arguments: tuple[object, ...]) -> None:
        try:
            result = await getattr(driver, method)(*arguments)
        except (CannotRun, HostError, OSError) as error:
            result = error
        except Exception as error:
            result = HostError(f"Ray failed: {error}")
        data = pickle.dumps((id, result))
        with contextlib.suppress(BrokenPipeError):
            answers.write(len(data).to_bytes(4) + data)
            answers.flush()

    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while request := await asyncio.to_thread(pickle.load, sys.stdin.buffer):
            running.add(task := asyncio.create_task(answer(*request)))
            task.add_done_callback(running.remove)
    await driver.stop_all()
    ray.shutdown()
    os._exit(0)  # A thread may still be waiting for a cluster that is gone.


if __name__ == "__main__":
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever Ray prints is no answer.
    asyncio.run(serve(pipe))
