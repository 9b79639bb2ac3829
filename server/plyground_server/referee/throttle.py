"""Keeps a repeated measurement to a small share of the referee's time."""

import contextlib
import time
from collections.abc import Iterator


class Throttle:
    """Measuring hundreds of processes at every chance would make the referee late, and the
    referee's lateness stops every clock."""

    def __init__(self, share: float) -> None:
        self._share = share
        self._next_at = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_at

    @property
    def seconds_until_due(self) -> float:
        return max(0.0, self._next_at - time.monotonic())

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        began = time.thread_time()
        yield
        self._next_at = time.monotonic() + (time.thread_time() - began) / self._share
