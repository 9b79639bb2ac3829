"""Where learning's jobs are done."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Protocol, TypeVar

J = TypeVar("J")
T = TypeVar("T")


class Workers(Protocol):
    def map(self, work: Callable[[J], T], jobs: Iterable[J], /) -> Iterator[T]:
        """In order, so that results do not depend on the number of workers."""


@contextlib.contextmanager
def local_workers(cores: int) -> Iterator[Workers]:
    workers = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _begin_worker)
    try:
        yield workers
    except BrokenProcessPool:
        raise ChildProcessError("A worker was killed. Run the same command to go on.") from None
    finally:
        for worker in multiprocessing.active_children():  # Any that is busy may be so for long.
            worker.kill()
        workers.shutdown(cancel_futures=True)


def _begin_worker() -> None:
    def end_with_the_command() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_command, daemon=True).start()
