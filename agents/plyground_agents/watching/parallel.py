"""Notices a search that is shared among threads or processes, whose record would mislead."""

import contextlib
import threading
from collections.abc import Iterator
from multiprocessing.process import BaseProcess, active_children

from plyground_agents.watching.patching import replaced


class Parallelism:
    def __init__(self) -> None:
        self._threads: set[threading.Thread] = set()  # Those that have played a move.
        self._has_processes = False

    @property
    def was_seen(self) -> bool:
        return self._has_processes or len(self._threads) > 1

    def note_thread(self) -> None:
        self._threads.add(threading.current_thread())

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        self._has_processes = bool(active_children())
        start = BaseProcess.start

        def noting_start(child: BaseProcess) -> None:
            self._has_processes = True
            start(child)

        with replaced(BaseProcess, "start", noting_start):
            yield
