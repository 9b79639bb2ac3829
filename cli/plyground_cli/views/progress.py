"""Shows how far a long job has come: a bar in a terminal, a line now and then in a log."""

import contextlib
import math
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)
from rich.text import Text

from plyground_cli.output import say

T = TypeVar("T")

COMPILING = "Loading the engine. If this game is new to it, that takes about 15 seconds."
_SECONDS_BETWEEN_LINES = 10


@contextlib.contextmanager
def progress(title: str, total: int, unit: str = "matches") -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount of work that is done."""
    if not sys.stderr.isatty():
        yield _Lines(title, total, unit).advance
        return
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        f"{unit},",
        TimeRemainingColumn(),
        "left",
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(title, total=total)
        yield lambda amount: bar.advance(task, amount)


class _Lines:
    def __init__(self, title: str, total: int, unit: str) -> None:
        self._title, self._total, self._unit = title, total, unit
        self._done = 0
        self._began = self._last_line = time.monotonic()
        say(f"{title}: 0 of {total:,} {unit}.")

    def advance(self, amount: int) -> None:
        self._done += amount
        now = time.monotonic()
        if self._done and now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = now
            left = timedelta(seconds=round((now - self._began) * (self._total / self._done - 1)))
            say(
                f"{self._title}: {self._done:,} of {self._total:,} {self._unit}, about {left} left."
            )


@contextlib.contextmanager
def status(describe: Callable[[], str]) -> Iterator[Callable[[], None]]:
    """For a job with no set end. Gives a function to call when there is news."""
    if sys.stderr.isatty():
        with Console(stderr=True).status(Text(describe()), refresh_per_second=4) as line:
            yield lambda: line.update(Text(describe()))
        return
    last_line = -math.inf

    def say_now_and_then() -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            say(describe())

    say_now_and_then()
    yield say_now_and_then


@contextlib.contextmanager
def say_if_slow(message: str, seconds: float = 10) -> Iterator[None]:
    """For a job whose length cannot be known."""
    timer = threading.Timer(seconds, say, [message])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def collect(items: Iterable[T], title: str, total: int, unit: str) -> list[T]:
    collected = []
    with progress(title, total, unit) as advance:
        for item in items:
            collected.append(item)
            advance(1)
    return collected
