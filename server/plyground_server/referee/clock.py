"""The referee's only source of time.

An `Instant` is in referee time, which stops while the referee is stalled.
Real time is read only as durations, from a `Stopwatch` or a `Countdown`.
"""

import asyncio
import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterator

from plyground_games.clock import Instant

log = logging.getLogger(__name__)

_HEARTBEAT_SECONDS = 0.01
_NORMAL_LAG_SECONDS = 0.002  # A timer is this late even on an idle machine.
# On Windows a timer waits for the next tick, of 1/64 s. Before Python 3.13, so does the clock.
_NORMAL_LAG_SECONDS_ON_WINDOWS = 2 / 64
_LOGGED_LAG_SECONDS = 1.0


class RefereeClock:
    """Measures stalls with a heartbeat: whatever delays it would also delay a turn or a reply.

    Times and timers come from `loop`. Tests pass a loop whose time is fake.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.lost_seconds = 0.0  # The total of all stalls.
        self.listeners: list[Callable[[float], None]] = []  # Called with each heartbeat's lag.
        self._heartbeat_due = loop.time()
        is_windows = sys.platform == "win32"
        self._normal_lag = _NORMAL_LAG_SECONDS_ON_WINDOWS if is_windows else _NORMAL_LAG_SECONDS

    def now(self) -> Instant:
        """Return the referee time. While a heartbeat is overdue, it does not advance."""
        real_time = self.loop.time()
        if real_time > self._heartbeat_due + self._normal_lag:
            real_time = self._heartbeat_due + self._normal_lag
        return real_time - self.lost_seconds  # type: ignore[return-value]

    async def run(self) -> None:
        while True:
            real_time = self.loop.time()
            lag = max(0.0, real_time - self._heartbeat_due)
            self.lost_seconds += max(0.0, lag - self._normal_lag)
            self._heartbeat_due = real_time + _HEARTBEAT_SECONDS
            if lag > _LOGGED_LAG_SECONDS:
                log.warning("The referee stalled for %.1f s. No agent is charged for it.", lag)
            for listener in self.listeners:
                listener(lag)
            await asyncio.sleep(_HEARTBEAT_SECONDS)


class Timer:
    """Calls `callback` once the referee time has reached `moment`."""

    def __init__(self, clock: RefereeClock, moment: Instant, callback: Callable[[], None]) -> None:
        self.moment = moment
        self._schedule(clock, callback)

    def cancel(self) -> None:
        self._handle.cancel()

    def _schedule(self, clock: RefereeClock, callback: Callable[[], None]) -> None:
        # Only the handle holds `callback`, so that a cancelled timer leaves no cycle to collect.
        delay = self.moment - clock.now()
        self._handle = clock.loop.call_later(delay, self._check, clock, callback)

    def _check(self, clock: RefereeClock, callback: Callable[[], None]) -> None:
        if clock.now() < self.moment:
            self._schedule(clock, callback)
        else:
            callback()


class Stopwatch:
    """Measures the real time since it was made."""

    def __init__(self, clock: RefereeClock) -> None:
        self._loop = clock.loop
        self._started_at = clock.loop.time()

    @property
    def elapsed(self) -> float:
        return self._loop.time() - self._started_at


class Countdown:
    """Counts down in real time, and stops at 0."""

    def __init__(self, clock: RefereeClock, seconds: float = 0.0) -> None:
        self._loop = clock.loop
        self.restart(seconds)

    def restart(self, seconds: float) -> None:
        self._ends_at = self._loop.time() + seconds

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._ends_at - self._loop.time())


class Throttle(Countdown):
    """Counts down to the next measurement, so that measuring takes only `share` of the CPU.

    Measuring hundreds of processes at every chance would stall the referee, and so stop all clocks.
    """

    def __init__(self, clock: RefereeClock, share: float) -> None:
        super().__init__(clock)
        self._share = share

    @contextlib.contextmanager
    def measuring(self) -> Iterator[None]:
        cpu_before = time.thread_time()
        yield
        self.restart((time.thread_time() - cpu_before) / self._share)
