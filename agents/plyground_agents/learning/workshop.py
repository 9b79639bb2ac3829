"""What a long run of learning needs: the machine's cores, and a folder from which to resume."""

import contextlib
import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import filelock

from plyground_games import SpecError

J = TypeVar("J")
T = TypeVar("T")

# Takes a title, a total and its unit, and gives a function to call with each amount that is done.
Progress = Callable[[str, int, str], AbstractContextManager[Callable[[int], None]]]

_COMMAND = "command.txt"


@dataclass(frozen=True)
class Workshop:
    folder: Path
    progress: Progress
    _workers: Executor

    def map(self, work: Callable[[J], T], jobs: Iterable[J]) -> Iterator[T]:
        """In order, so that results do not depend on the number of cores."""
        return self._workers.map(work, jobs)

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def keep(self, name: str, content: bytes) -> None:
        """Whole, or not at all."""
        with (draft := self.folder / "draft").open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.folder / name)


@contextlib.contextmanager
def open_workshop(folder: Path, command: str, cores: int, progress: Progress) -> Iterator[Workshop]:
    """The folder is removed if the block ends well. If not, the same command goes on from it."""
    folder.mkdir(exist_ok=True)
    workers = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _begin_worker)
    shop = Workshop(folder, progress, workers)
    if not shop.has(_COMMAND) and {path.name for path in folder.iterdir()} - {"draft", "lock"}:
        raise SpecError(f"The work would be kept in {folder}, which holds other files.")
    try:
        with filelock.FileLock(folder / "lock", blocking=False):
            if not shop.has(_COMMAND):
                shop.keep(_COMMAND, command.encode())
            if (earlier := shop.read(_COMMAND).decode(errors="replace")) != command:
                raise SpecError(
                    f"{folder} holds an unfinished run. Delete it, or finish it by running this "
                    f"beside it: {earlier}"
                )
            yield shop
    except filelock.Timeout:
        raise SpecError(f"Another command is at work in {folder}.") from None
    except BrokenProcessPool:
        raise ChildProcessError("A worker was killed. Run the same command to go on.") from None
    finally:
        for worker in multiprocessing.active_children():  # Any that is busy may be so for long.
            worker.kill()
        workers.shutdown(cancel_futures=True)
    shutil.rmtree(folder)


def _begin_worker() -> None:
    def end_with_the_command() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_command, daemon=True).start()
