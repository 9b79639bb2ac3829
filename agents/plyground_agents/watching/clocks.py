"""Clocks that stand still, so that a watched search does not depend on the machine's speed."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from plyground_agents.watching.patching import replaced

_NAMES = ("time", "monotonic", "perf_counter", "process_time", "thread_time")
_TICK = 1e-6  # Each reading is a little later than the last, since agents divide by elapsed time.
_TIME_UP = 1e6  # Seconds.


class StoppedClocks:
    def __init__(self, on_reading: Callable[[], None]) -> None:
        self.saw_time_up = False
        self._on_reading = on_reading
        self._elapsed = 0.0

    def run_out(self) -> None:
        self._elapsed += _TIME_UP

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        """Replace the clocks in `time`, and in each module that has imported one by its name."""
        with contextlib.ExitStack() as stack:
            for name in _NAMES:
                real = getattr(time, name)
                stopped = self._stopped_at(real())
                for module in list(sys.modules.values()):
                    if getattr(module, "__dict__", {}).get(name) is real:
                        stack.enter_context(replaced(module, name, stopped))
            yield

    def _stopped_at(self, start: float) -> Callable[[], float]:
        def read() -> float:
            self._on_reading()
            self.saw_time_up = self._elapsed >= _TIME_UP
            self._elapsed += _TICK
            return start + self._elapsed

        return read
