"""Runs a referee in a thread, since the caller's may have an event loop already, as in Jupyter."""

import asyncio
import concurrent.futures
import contextvars
import ctypes
import sys
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from plyground_games.match import RulesInterrupted, is_running_rules

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 0.5


class _StoppedByUser(RulesInterrupted):
    def __str__(self) -> str:
        return "were interrupted"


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

    thread = threading.Thread(target=run_loop, name="plyground", daemon=True)
    thread.start()
    try:
        while not _has_happened(stopped):
            pass
    except BaseException:
        if not task.done():
            loop.call_soon_threadsafe(task.cancel)
        while not _has_happened(stopped):
            _interrupt_rules(thread)
        raise
    return task.result()


def _has_happened(event: concurrent.futures.Future[None]) -> bool:
    """Wait briefly: on Windows, an endless wait could not be interrupted."""
    return bool(concurrent.futures.wait([event], _SECONDS_BETWEEN_LOOKS).done)


def _interrupt_rules(thread: threading.Thread) -> None:
    """Rules that never return would keep the event loop from noticing the cancellation."""
    if thread.ident and is_running_rules(sys._current_frames().get(thread.ident)):
        ident, error = ctypes.c_ulong(thread.ident), ctypes.py_object(_StoppedByUser)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, error)
