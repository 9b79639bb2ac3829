"""Clocks that stand still, so that a watched search does not depend on the machine's speed."""

import contextlib
import datetime
import sys
import time
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from plyground_agents.watching.patching import replaced

_NAMES = ("time", "monotonic", "perf_counter", "process_time", "thread_time")
_CLOCK_MODULES = ("time", "timeit", "datetime")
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
        """Replace each clock in its own module, and wherever it was imported under any name."""
        stopped = self._stopped_by_id()
        with contextlib.ExitStack() as stack:
            for module in _modules_with_clocks():
                for name, value in list(vars(module).items()):
                    if id(value) in stopped:
                        stack.enter_context(replaced(module, name, stopped[id(value)]))
            yield

    def _stopped_by_id(self) -> dict[int, object]:
        """Return a stopped clock for the id of each real one."""
        stopped: dict[int, object] = {}
        for name in _NAMES:
            real = getattr(time, name)
            read = self._stopped_at(real())
            stopped[id(real)] = read
            stopped[id(getattr(time, f"{name}_ns"))] = _in_nanoseconds(read)
        stopped[id(datetime.datetime)] = _datetime_of(self._stopped_at(time.time()))
        return stopped

    def _stopped_at(self, start: float) -> Callable[[], float]:
        def read() -> float:
            self._on_reading()
            self.saw_time_up = self._elapsed >= _TIME_UP
            self._elapsed += _TICK
            return start + self._elapsed

        return read


def _modules_with_clocks() -> Iterator[ModuleType]:
    """Python's other modules keep the clocks that they imported, so that their waits end."""
    for name, module in list(sys.modules.items()):
        is_pythons = name.partition(".")[0] in sys.stdlib_module_names
        if type(module) is ModuleType and (name in _CLOCK_MODULES or not is_pythons):
            yield module


def _in_nanoseconds(read: Callable[[], float]) -> Callable[[], int]:
    return lambda: int(read() * 1e9)


def _datetime_of(read: Callable[[], float]) -> type:
    class StoppedDatetime(datetime.datetime):
        @classmethod
        def now(cls, tz: datetime.tzinfo | None = None) -> Any:
            return cls.fromtimestamp(read(), tz)

        @classmethod
        def utcnow(cls) -> Any:
            return cls.now(datetime.UTC).replace(tzinfo=None)

    return StoppedDatetime
