"""Finds, measures and kills all the processes that descend from one, from outside."""

import contextlib
import operator
import os
import signal
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil

# In each descendant's environment, so that one is found though it leaves its parent and session.
MARK_VARIABLE = "PLYGROUND_PROCESS"

_KILL_ROUNDS = 50
_TICKS_PER_SECOND = 100


class Usage(NamedTuple):
    cpu_seconds: float  # Since it started.
    memory: int  # Resident now, in bytes.


class Pace(NamedTuple):
    """All since it started. Only Linux tells."""

    cpu_seconds: float = 0.0
    waiting_seconds: float = 0.0  # Ready to run, with no core free.
    busiest_seconds: float = 0.0  # The CPU time of the busiest thread, from reading to reading.

    def since(self, earlier: "Pace") -> "Pace":
        return Pace(*map(operator.sub, self, earlier))


class _ThreadTimes(NamedTuple):
    """The seconds that a thread has run, and has waited for a core, since it began."""

    running: float = 0.0
    waiting: float = 0.0


class Unmeasurable(Exception):
    """The system will not say what a process uses."""


class Tree:
    def __init__(self, mark: str) -> None:
        self.mark = mark
        self.root = 0  # Its process id, once it has one.
        self.members: dict[int, psutil.Process] = {}
        self._cpu_of: dict[psutil.Process, float] = {}
        self._cpu_of_the_dead = 0.0
        self._cpu = 0.0
        self._shared_memory: int | None = None  # What the resident sizes count more than once.
        self._threads: dict[str, _ThreadTimes] = {}  # By thread id, as last read.
        self._pace = Pace()

    def adopt(self, pid: int) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self.members.setdefault(pid, psutil.Process(pid))
        self._shared_memory = None

    def forget(self, pid: int) -> None:
        self._shared_memory = None
        self._cpu_of_the_dead += self._cpu_of.pop(self.members.pop(pid), 0.0)

    def measure(self, memory_limit: float) -> Usage:
        with_reaped, memory = 0.0, 0
        for process in self.members.values():
            try:
                times, resident = process.cpu_times(), process.memory_info().rss
            except psutil.NoSuchProcess:
                continue
            except psutil.AccessDenied as error:
                raise Unmeasurable from error
            self._cpu_of[process] = times.user + times.system
            with_reaped += sum(times[:4])
            memory += resident
        # One sum misses the orphans that have died, the other the children too brief to be seen.
        self._cpu = max(self._cpu, with_reaped, self._cpu_of_the_dead + sum(self._cpu_of.values()))
        if len(self.members) > 1 and (self._shared_memory is None or memory > memory_limit):
            self._shared_memory = memory - sum(map(_unshared_memory, self.members.values()))
        return Usage(self._cpu, max(0, memory - (self._shared_memory or 0)))

    def pace(self) -> Pace:
        """Call this often. Each adds the longest wait and run of any one thread since the last.

        Threads wait side by side, so the sum of their waits could outrun the clock.
        """
        cpu, threads = 0.0, dict[str, _ThreadTimes]()
        for pid in self.members:
            with contextlib.suppress(OSError, ValueError):
                cpu += _cpu_seconds(pid)
                threads |= _times_of_threads(pid)

        longest_wait = longest_run = 0.0
        for thread, times in threads.items():
            earlier = self._threads.get(thread, _ThreadTimes())
            longest_wait = max(longest_wait, times.waiting - earlier.waiting)
            longest_run = max(longest_run, times.running - earlier.running)

        self._threads = threads
        self._pace = Pace(
            cpu, self._pace.waiting_seconds + longest_wait, self._pace.busiest_seconds + longest_run
        )
        return self._pace

    def kill_members(self) -> bool:
        """Whether any was still alive."""
        alive = [process for process in self.members.values() if _is_alive(process)]
        for process in alive:
            with contextlib.suppress(OSError):
                if sys.platform != "win32" and _session(process.pid) == self.root:
                    # A whole group at one stroke, so that forking cannot win.
                    os.killpg(os.getpgid(process.pid), signal.SIGKILL)
        for process in alive:
            with contextlib.suppress(psutil.Error):
                process.kill()
        return bool(alive)


class Census:
    """Looks once at each new process on the machine, to see whose it is."""

    def __init__(self, known: set[int]) -> None:
        self.trees: dict[str, Tree] = {}
        self._known = known

    def refresh(self) -> None:
        pids = set(psutil.pids())
        new, self._known = pids - self._known, pids
        for tree in self.trees.values():
            for pid in tree.members.keys() - pids:
                tree.forget(pid)
        for pid in sorted(new):  # So that a parent usually comes before its children.
            with contextlib.suppress(psutil.Error):
                if owner := self._owner_of(psutil.Process(pid)):
                    owner.adopt(pid)

    def kill(self, tree: Tree) -> Iterator[None]:
        """Kills until none is left, yielding whenever the caller should wait a moment."""
        for _ in range(_KILL_ROUNDS):
            self.refresh()
            if not tree.kill_members():
                break
            yield

    def _owner_of(self, process: psutil.Process) -> Tree | None:
        parent, session = process.ppid(), _session(process.pid)
        for tree in self.trees.values():
            if parent in tree.members or (tree.root and tree.root in (session, process.pid)):
                return tree
        return self.trees.get(process.environ().get(MARK_VARIABLE, ""))


def _cpu_seconds(pid: int) -> float:
    """Counts its ended threads and its reaped children too. Only Linux tells."""
    of_children = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()[13:15]
    own_clock = ~pid << 3 | 2  # As clock_getcpuclockid gives it. The stat file has only ticks.
    return time.clock_gettime(own_clock) + sum(map(int, of_children)) / _TICKS_PER_SECOND


def _times_of_threads(pid: int) -> dict[str, _ThreadTimes]:
    times = {}
    for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
        with contextlib.suppress(OSError):
            running, waiting, _ = _read(f"/proc/{pid}/task/{thread}/schedstat").split()
            times[thread] = _ThreadTimes(int(running) / 1e9, int(waiting) / 1e9)
    return times


def _read(path: str) -> bytes:
    file = os.open(path, os.O_RDONLY)
    try:
        return os.read(file, 1024)
    finally:
        os.close(file)


def _session(pid: int) -> int | None:
    with contextlib.suppress(OSError):
        if sys.platform != "win32":
            return os.getsid(pid)
    return None


def _is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _unshared_memory(process: psutil.Process) -> int:
    """Slower to read than the resident size, which counts a forked page in every process."""
    with contextlib.suppress(psutil.Error):
        info = process.memory_full_info()
        return int(getattr(info, "pss", info.uss))
    with contextlib.suppress(psutil.Error):
        return process.memory_info().rss
    return 0
