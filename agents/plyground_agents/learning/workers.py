"""Runs learning's jobs in local processes."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

# Like `map`, it yields results in order, so that they do not depend on the number of workers.
ParallelMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@contextlib.contextmanager
def local_workers(cores: int) -> Iterator[ParallelMap]:
    callers_children = set(multiprocessing.active_children())
    workers = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield workers.map
    except BrokenProcessPool:
        raise ChildProcessError("A worker was killed. Run the same command to resume.") from None
    finally:
        for worker in set(multiprocessing.active_children()) - callers_children:
            worker.kill()  # A busy worker could run for long.
        workers.shutdown(cancel_futures=True)


def _start_worker() -> None:
    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
