"""Starts a worker process that has this process's rules of a game, and carries its messages.

Each message is a pickle, after its length. The first is a `Setup`, and the rest are jobs.
"""

import asyncio
import contextlib
import inspect
import os
import pickle
import queue
import signal
import struct
import sys
import threading
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

from plyground_common.processes import own_group, take_stdin
from plyground_games import Game
from plyground_games.kept_rules import Rulebook, loaded_rulebooks
from plyground_games.own_games import run_as_loaded

_LENGTH = struct.Struct("!Q")


class Setup(NamedTuple):
    """What a worker needs to load the rules that its parent has loaded."""

    import_path: list[str]  # A notebook or a script may have added to it.
    game: str
    rulebook: Rulebook | None  # None for an installed game.
    file: Path  # Of the game's class. A fault in a lone file is reported under this name.

    @classmethod
    def of(cls, game: Game[Any]) -> Self:
        rulebook, file = loaded_rulebooks.get(game.rules_hash), Path(inspect.getfile(type(game)))
        return cls(sys.path, game.spec, rulebook, file)

    def load_rules(self) -> None:
        if self.rulebook and self.rulebook.hash not in loaded_rulebooks:
            run_as_loaded(self.rulebook, self.file)


def framed(message: object) -> bytes:
    pickled = pickle.dumps(message)
    return _LENGTH.pack(len(pickled)) + pickled


async def start_worker(serve: Callable[[], None]) -> Process:
    program = f"from {serve.__module__} import {serve.__name__}; {serve.__name__}()"
    return await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-c", program, stdin=PIPE, stdout=PIPE, **own_group()
    )


def kill_worker(process: Process) -> None:
    """Kill any processes that the rules started too, since a fork holds the worker's pipes open."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


async def stop_worker(worker: Process) -> None:
    kill_worker(worker)
    await worker.wait()


async def read_answer(worker: Process) -> Any:
    """Raises `IncompleteReadError` if the worker has ended."""
    assert worker.stdout
    (length,) = _LENGTH.unpack(await worker.stdout.readexactly(_LENGTH.size))
    return pickle.loads(await worker.stdout.readexactly(length))


class Parent:
    """A worker's end of the pipes. The worker exits when its parent does, even if it is busy."""

    def __init__(self) -> None:
        # The rules must not read the parent's messages, or print among ours.
        requests, self._answers = take_stdin(), os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self.setup: Setup = _read(requests)
        sys.path[:] = self.setup.import_path
        self._jobs = queue.SimpleQueue[Any]()
        threading.Thread(target=self._read_jobs, args=(requests,), daemon=True).start()

    def next_job(self) -> Any:
        return self._jobs.get()

    def answer(self, message: object) -> None:
        self._answers.write(framed(message))
        self._answers.flush()

    def _read_jobs(self, requests: BinaryIO) -> None:
        while True:
            self._jobs.put(_read(requests))


def _read(requests: BinaryIO) -> Any:
    try:
        (length,) = _LENGTH.unpack(requests.read(_LENGTH.size))
        return pickle.loads(requests.read(length))
    except (struct.error, EOFError, pickle.UnpicklingError):
        os._exit(0)
