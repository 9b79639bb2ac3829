"""Runs searches in a few other processes, where one that takes too long can be killed."""

import asyncio
import contextlib
import os
import pickle
import queue
import sys
import threading
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from typing import Any, TypeVar

from plyground_common.errors import HostError, OverLimit
from plyground_games import SpecError
from plyground_server.limits import AtOnce
from plyground_web import limits

T = TypeVar("T")

_NICENESS = 5  # On top of the pages' own.
_LENGTH_BYTES = 8


class Workers:
    """A process is started when a job first needs it."""

    def __init__(self, size: int) -> None:
        self._jobs = AtOnce(limits.WAITING_JOBS, "searches")
        self._room = asyncio.Semaphore(size)
        self._idle: list[Process] = []
        self._all: set[Process] = set()

    async def run(self, seconds: float, job: Callable[..., T], *args: object) -> T:
        async with self._jobs.holding(), self._room:
            process = self._idle.pop() if self._idle else await self._start()
            try:
                answer: T | SpecError = await asyncio.wait_for(_ask(process, job, args), seconds)
            except BaseException as error:
                await self._kill(process)
                if isinstance(error, TimeoutError):
                    raise OverLimit(f"The search was stopped after {seconds:g} s.") from None
                if isinstance(error, EOFError | ConnectionError):
                    raise HostError("The search's process ended. Try again.") from None
                raise
            self._idle.append(process)
        if isinstance(answer, SpecError):
            raise answer
        return answer

    async def close(self) -> None:
        for process in list(self._all):
            await self._kill(process)

    async def _start(self) -> Process:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__), stdin=PIPE, stdout=PIPE, start_new_session=True
        )
        self._all.add(process)
        return process

    async def _kill(self, process: Process) -> None:
        self._all.discard(process)
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def _ask(process: Process, job: Callable[..., object], args: tuple[object, ...]) -> Any:
    assert process.stdin
    assert process.stdout
    process.stdin.write(pickle.dumps((job, args)))
    length = int.from_bytes(await process.stdout.readexactly(_LENGTH_BYTES))
    return pickle.loads(await process.stdout.readexactly(length))


def _work() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr  # A game's own code may print.
    jobs: queue.SimpleQueue[tuple[Callable[..., object], tuple[object, ...]]] = queue.SimpleQueue()

    def listen() -> None:
        """In a thread, so that no search outlives the process that asked for it."""
        try:
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        job, args = jobs.get()
        try:
            answer = pickle.dumps(job(*args))
        except SpecError as error:
            answer = pickle.dumps(error)
        answers.write(len(answer).to_bytes(_LENGTH_BYTES) + answer)
        answers.flush()


if __name__ == "__main__":
    _work()
