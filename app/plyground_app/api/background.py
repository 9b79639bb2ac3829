"""Runs a referee in a thread, since the caller's may have an event loop already, as in Jupyter."""

import asyncio
import concurrent.futures
import contextvars
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 0.5


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """Wait for the work. An interrupt cancels it, and is raised once its agents have stopped."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    task = loop.create_task(work, context=contextvars.copy_context())
    stopped = concurrent.futures.Future[None]()

    def run_loop() -> None:
        try:
            with runner:
                runner.run(asyncio.wait([task]))
        finally:
            stopped.set_result(None)

    threading.Thread(target=run_loop, name="plyground", daemon=True).start()
    try:
        _wait_for(stopped)
    except BaseException:
        if not task.done():
            loop.call_soon_threadsafe(task.cancel)
        _wait_for(stopped)
        raise
    return task.result()


def _wait_for(event: concurrent.futures.Future[None]) -> None:
    """Wait in short steps: on Windows, an endless wait could not be interrupted."""
    while not event.done():
        concurrent.futures.wait([event], _SECONDS_BETWEEN_LOOKS)
