"""Runs a referee's event loop, and stops it in order when a signal asks, whatever it is doing."""

import asyncio
import gc
import os
import signal
import sys
import time
from collections.abc import Coroutine
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")

_STOPPING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
INTERRUPTED = 130
_TICK_SECONDS = 0.5
_STUCK_SECONDS_WHEN_STOPPING = 8
_FORCED_STOP_SECONDS = 3  # A second signal, this long after the first, exits at once.


class Terminated(KeyboardInterrupt):
    """The process was asked to stop by a signal other than Ctrl-C."""


def run_async(work: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but SIGTERM and a closed terminal stop it in order, as Ctrl-C does."""
    # A match makes many objects and few cycles, and the imports' will never be garbage.
    gc.freeze()
    gc.set_threshold(50_000)
    stopper = _Stopper()
    try:
        return asyncio.run(stopper.run(work))
    except asyncio.CancelledError:
        raise (KeyboardInterrupt if stopper.signal == signal.SIGINT else Terminated) from None
    finally:
        stopper.close()


class _Stopper:
    """Handles signals outside the event loop, so that they are handled while the loop is stuck."""

    def __init__(self) -> None:
        self.signal: int | None = None  # The first signal that asked to stop.
        self._signalled_at = 0.0
        self._stuck_seconds = self._stopping_seconds = 0.0  # Windows has no ticks to count them.
        numbers = [number for number in signal.Signals if number.name in _STOPPING_SIGNALS]
        self._earlier_handlers = {number: signal.getsignal(number) for number in numbers}

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        self._loop, self._task = asyncio.get_running_loop(), asyncio.current_task()
        for number, handler in self._earlier_handlers.items():
            if handler is not signal.SIG_IGN:  # As under nohup.
                signal.signal(number, self._stop)
        if sys.platform != "win32":
            signal.signal(signal.SIGALRM, self._tick)
            signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)
        return await work

    def close(self) -> None:
        """Restore the handlers. After a stop, ignore signals, which would cut our last message."""
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in self._earlier_handlers.items():
            signal.signal(number, signal.SIG_IGN if self.signal else handler)

    def _stop(self, number: int, _: FrameType | None) -> None:
        if self.signal and time.monotonic() - self._signalled_at >= _FORCED_STOP_SECONDS:
            _exit_at_once()
        if not self.signal and self._task and not self._loop.is_closed():
            self.signal, self._signalled_at = number, time.monotonic()
            self._loop.call_soon_threadsafe(self._task.cancel)

    def _tick(self, *_: object) -> None:
        """Exit if a stopping loop is stuck. A suspended process misses ticks, so is not."""
        if self._loop.is_closed():
            return
        self._stuck_seconds += _TICK_SECONDS
        if self.signal:
            self._stopping_seconds += _TICK_SECONDS
        self._loop.call_soon_threadsafe(self._note_progress)
        if min(self._stuck_seconds, self._stopping_seconds) > _STUCK_SECONDS_WHEN_STOPPING:
            _exit_at_once()

    def _note_progress(self) -> None:
        self._stuck_seconds = 0


def _exit_at_once() -> None:
    """Stored results are safe, and a helper process ends the agents, as after a kill."""
    os.write(2, b"Stopped at once. Matches that were in play will be played again.\n")
    os._exit(INTERRUPTED)
