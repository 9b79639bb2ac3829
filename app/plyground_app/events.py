"""Tells whoever called the application what is happening while it works."""

import contextlib
import contextvars
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


class Event:
    """A listener ignores the kinds of event that it does not know."""


@dataclass(frozen=True)
class Notice(Event):
    text: str
    is_warning: bool = False


@dataclass(frozen=True)
class Progress(Event):
    """How far a job has come. One job is in progress at a time."""

    title: str
    done: int = 0
    total: int | None = None  # None if the job has no set end. Its title then says how it is going.
    unit: str = ""


class ProgressEnded(Event):
    """The job that was in progress has finished, or has failed."""


Listener = Callable[[Event], None]

_listener = contextvars.ContextVar[Listener | None]("listener", default=None)


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the events of the block to `listener`, with those of the tasks that the block starts."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def emit(event: Event) -> None:
    if listener := _listener.get():
        listener(event)


def notify(text: str) -> None:
    emit(Notice(text))


def warn(text: str) -> None:
    emit(Notice(text, is_warning=True))


@contextlib.contextmanager
def job() -> Iterator[Callable[[Progress], None]]:
    """Yield a function that reports a job's progress. After the block, it does nothing."""
    has_begun = has_ended = False

    def report(now: Progress) -> None:
        nonlocal has_begun
        if not has_ended:  # An interrupted run still stores its void attempts.
            has_begun = True
            emit(now)

    try:
        yield report
    finally:
        has_ended = True
        if has_begun:
            emit(ProgressEnded())


@contextlib.contextmanager
def progress(
    title: str, total: int, unit: str = "matches", left: Callable[[], int] | None = None
) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each amount of work that is done.

    If the total is an estimate, `left` says how much remains, and the total grows to hold that.
    """
    done = 0

    def advance(amount: int) -> None:
        nonlocal done, total
        done += amount
        if left:
            total = max(total, done + left())
        report(Progress(title, done, total, unit))

    with job() as report:
        advance(0)
        yield advance


@contextlib.contextmanager
def status(describe: Callable[[], str]) -> Iterator[Callable[[], None]]:
    """Report a job that has no set end. Yield a function to call when its description changes."""
    with job() as report:
        report(Progress(describe()))
        yield lambda: report(Progress(describe()))


@contextlib.contextmanager
def notify_if_slow(text: str, seconds: float = 10) -> Iterator[None]:
    timer = threading.Timer(seconds, contextvars.copy_context().run, [notify, text])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def collect(items: Iterable[T], title: str, total: int, unit: str) -> list[T]:
    """List the items, and report progress after each."""
    collected = []
    with progress(title, total, unit) as advance:
        for item in items:
            collected.append(item)
            advance(1)
    return collected
