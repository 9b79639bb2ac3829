"""Runs searches in a pool of processes, where one that takes too long can be killed."""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from plyground_app.browsing import limits
from plyground_common.errors import HostError, OverLimit
from plyground_server.limits import AtOnce

T = TypeVar("T")

_NICENESS = 5  # Added to that of the web server.


class WorkerPool:
    """A pool whose processes start with its first job. Cancelling a job kills its process."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._jobs = AtOnce(limits.WAITING_JOBS, "searches")
        # Jobs wait here, because Pebble would start a cancelled one only to kill its worker.
        self._free_workers = asyncio.Semaphore(size)
        self._running: set[Future[Any]] = set()
        self._pool: ProcessPool | None = None
        self._is_closed = False

    async def run(self, seconds: float, job: Callable[..., T], *args: object) -> T:
        async with self._jobs.holding(), self._free_workers:
            future = self._active_pool().schedule(job, args, timeout=seconds)
            self._running.add(future)
            try:
                return await asyncio.wrap_future(future)
            except TimeoutError:
                raise OverLimit(f"The search was stopped after {seconds:g} s.") from None
            except (ProcessExpired, BrokenProcessPool):
                raise HostError("The search's process ended. Try again.") from None
            finally:
                self._running.discard(future)

    def close(self) -> None:
        self._is_closed = True
        self._stop_pool()

    def _active_pool(self) -> ProcessPool:
        if self._is_closed:
            raise HostError("The server is stopping.")
        if self._pool is None or not self._pool.active:  # An idle worker's death breaks a pool.
            self._stop_pool()
            context = multiprocessing.get_context("spawn")  # Threads make forking unsafe.
            self._pool = ProcessPool(self._size, initializer=_prepare_worker, context=context)
        return self._pool

    def _stop_pool(self) -> None:
        if self._pool:
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()
            self._pool = None
        for future in self._running:  # Pebble leaves a stopped pool's futures pending.
            if not future.done():
                future.set_exception(BrokenProcessPool())


def _prepare_worker() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    sys.stdout = sys.stderr  # A game's own code may print.
    # Pebble's handler is Python code, which cannot run during a compiled search.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """End a worker whose parent was killed. Pebble would let it finish its search first."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)
