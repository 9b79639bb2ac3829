"""Makes the referee's calls to Ray, in a process of its own, since Ray takes over signals.

It reads requests, and writes each one's answer when that is ready. It ends when its input does.
"""

import asyncio
import contextlib
import os
import pickle
from typing import Any, BinaryIO

import ray

from plyground_common.errors import HostError
from plyground_common.processes import take_stdin
from plyground_server.launch.machine import CannotRun, MachineFault
from plyground_server.launch.ray.actor import AgentActor
from plyground_server.launch.ray.connection import connect

_LAST_STOP_SECONDS = 2.0


class Driver:
    def __init__(self) -> None:
        self._actors: dict[int, Any] = {}
        self._placed: set[int] = set()

    async def connect(self, address: str) -> str:
        """Join the cluster, and return this machine's address as the nodes know it."""
        connect(address)
        self._actor_class = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(AgentActor)
        return str(ray.util.get_node_ip_address())

    async def capacity(self) -> int:
        """Count the CPUs that are free, or reserved by our actors."""
        free, total = [
            (await asyncio.to_thread(count)).get("CPU", 0)
            for count in (ray.available_resources, ray.cluster_resources)
        ]
        return int(min(total, free + len(self._actors)))

    async def reserve(self, key: int) -> None:
        self._actors[key] = self._actor_class.remote()

    async def ask(self, key: int, method: str, *arguments: object) -> object:
        if key not in self._actors:
            raise MachineFault("An agent's process is gone")
        try:
            answer = await getattr(self._actors[key], method).remote(*arguments)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError as error:
            if "ModuleNotFoundError" in str(error):
                raise HostError("Plyground is not installed on a node of the cluster.") from None
            raise MachineFault(f"A node of the cluster was lost ({type(error).__name__})") from None
        if key in self._actors:
            self._placed.add(key)
        return answer

    async def release(self, key: int) -> None:
        self._placed.discard(key)
        ray.kill(self._actors.pop(key))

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

    requests = take_stdin()
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while request := await asyncio.to_thread(pickle.load, requests):
            task = asyncio.create_task(answer(*request))
            running.add(task)
            task.add_done_callback(running.remove)
    await driver.stop_all()
    ray.shutdown()
    os._exit(0)  # A thread may still be waiting for a cluster that is gone.


if __name__ == "__main__":
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Keeps Ray's own output out of the answers.
    asyncio.run(serve(pipe))
