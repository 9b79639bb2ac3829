"""Tells a caller how far compiling has come. Importing this module does not load Numba."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator

_watcher = contextvars.ContextVar[Callable[[int], None] | None]("watcher", default=None)


@contextlib.contextmanager
def watching(watcher: Callable[[int], None]) -> Iterator[None]:
    """Call `watcher` with 0 when compiling begins, and with 1 after each function.

    It is not called for code that is loaded from the cache.
    """
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(functions: int) -> None:
    if watcher := _watcher.get():
        watcher(functions)
