"""The referee's own time, which stands still while the referee does."""

import asyncio
import logging
import time
from collections.abc import Callable

log = logging.getLogger(__name__)

_BEAT_SECONDS = 0.01
_SLACK_SECONDS = 0.002  # A timer is this late on an idle machine.
_WORTH_LOGGING_SECONDS = 1.0


class Pulse:
    """Beats steadily. Whatever makes a beat late would also have delayed a turn or a reply."""

    def __init__(self) -> None:
        self.lost_seconds = 0.0
        self.listeners: list[Callable[[float], None]] = []  # Told each beat's lag.
        self._due = time.monotonic()

    def now(self) -> float:
        return min(time.monotonic(), self._due + _SLACK_SECONDS) - self.lost_seconds

    async def run(self) -> None:
        while True:
            lag = max(0.0, (now := time.monotonic()) - self._due)
            self.lost_seconds += max(0.0, lag - _SLACK_SECONDS)
            self._due = now + _BEAT_SECONDS
            if lag > _WORTH_LOGGING_SECONDS:
                log.warning("The referee stalled for %.1f s. No agent is charged for it.", lag)
            for listener in self.listeners:
                listener(lag)
            await asyncio.sleep(_BEAT_SECONDS)


class Alarm:
    """Rings once a pulse's time has reached a moment."""

    def __init__(self, pulse: Pulse, moment: float, ring: Callable[[], None]) -> None:
        self.moment = moment
        self._set(pulse, ring)

    def cancel(self) -> None:
        self._timer.cancel()

    def _set(self, pulse: Pulse, ring: Callable[[], None]) -> None:
        # Only the timer holds `ring`, so that a cancelled alarm leaves no cycle to collect.
        delay = self.moment - pulse.now()
        self._timer = asyncio.get_running_loop().call_later(delay, self._check, pulse, ring)

    def _check(self, pulse: Pulse, ring: Callable[[], None]) -> None:
        if pulse.now() < self.moment:
            self._set(pulse, ring)
        else:
            ring()
