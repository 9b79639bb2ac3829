"""Finds, measures and kills a process and all its descendants."""

import contextlib
import operator
import os
import signal
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil

from plyground_sandbox import users
from plyground_server.launch import macos

# Descendants inherit this variable, so that even one that daemonizes can be found.
MARK_VARIABLE = "PLYGROUND_PROCESS"

_KILL_ROUNDS = 50
_TICKS_PER_SECOND = 100


class Usage(NamedTuple):
    cpu_seconds: float  # Since the process started.
    memory: int  # Resident now, in bytes.


class CpuTimes(NamedTuple):
    """Totals since a process tree started. They are all 0 except on Linux."""

    cpu_seconds: float = 0.0
    waiting_seconds: float = 0.0  # Ready to run, with no core free.
    busiest_seconds: float = 0.0  # The CPU time of the busiest thread, from reading to reading.

    def since(self, earlier: "CpuTimes") -> "CpuTimes":
        return CpuTimes(*map(operator.sub, self, earlier))


class _ThreadTimes(NamedTuple):
    """The seconds that a thread has run, and has waited for a core, since it began."""

    running: float = 0.0
    waiting: float = 0.0


class Unmeasurable(Exception):
    """The system will not say what a process uses."""


class ProcessTree:
    def __init__(self, mark: str) -> None:
        self.mark = mark
        self.root = 0  # The root's process id, once it has started.
        self.members: dict[int, psutil.Process] = {}
        self._cpu_of: dict[psutil.Process, float] = {}
        self._cpu_of_exited = 0.0
        self._cpu = 0.0
        # What the resident sizes count more than once, by the number of members. It is slow to
        # read, and about the same for each match's fork. A limit is checked by a new reading.
        self._shared_memory: dict[int, int] = {}
        self._threads: dict[str, _ThreadTimes] = {}  # By thread id, as last read.
        self._cpu_times = CpuTimes()

    def adopt(self, pid: int) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self.members.setdefault(pid, psutil.Process(pid))

    def forget(self, pid: int) -> None:
        self._cpu_of_exited += self._cpu_of.pop(self.members.pop(pid), 0.0)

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
            if sys.platform == "darwin":
                with_reaped += macos.reaped_cpu_seconds(process.pid)
            memory += resident
        # `with_reaped` misses orphans that have exited. The other sum misses short-lived children.
        self._cpu = max(self._cpu, with_reaped, self._cpu_of_exited + sum(self._cpu_of.values()))
        return Usage(self._cpu, max(0, memory - self._counted_twice(memory, memory_limit)))

    def _counted_twice(self, resident: int, memory_limit: float) -> int:
        """Return how much of the sum of the members' resident sizes is in pages that they share."""
        size = len(self.members)
        if size < 2:
            return 0
        if size in self._shared_memory and resident <= memory_limit:
            return self._shared_memory[size]
        shared = max(0, resident - sum(map(_unshared_memory, self.members.values())))
        if all(map(_is_alive, self.members.values())):  # An exit would have spoiled the reading.
            self._shared_memory[size] = shared
        return shared

    def cpu_times(self) -> CpuTimes:
        """Add the longest wait and run of any one thread since the last call, so call this often.

        Threads wait in parallel, so the sum of their waits could exceed the elapsed time.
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
        self._cpu_times = CpuTimes(
            cpu,
            self._cpu_times.waiting_seconds + longest_wait,
            self._cpu_times.busiest_seconds + longest_run,
        )
        return self._cpu_times

    def kill_members(self) -> bool:
        """Kill the known members. Return True if any was still alive."""
        alive = [process for process in self.members.values() if _is_alive(process)]
        for process in alive:
            with contextlib.suppress(OSError):
                if sys.platform != "win32" and _session(process.pid) == self.root:
                    # Kill the whole group at once, so that a fork cannot escape.
                    os.killpg(os.getpgid(process.pid), signal.SIGKILL)
        for process in alive:
            with contextlib.suppress(psutil.Error):
                process.kill()
        return bool(alive)


class ProcessScanner:
    """Examines each new process on the machine once, and adds it to the tree that it belongs to."""

    def __init__(self, known: set[int]) -> None:
        self.trees: dict[str, ProcessTree] = {}
        self._known = known

    def refresh(self) -> None:
        pids = set(psutil.pids())
        new, self._known = pids - self._known, pids
        for tree in self.trees.values():
            for pid in tree.members.keys() - pids:
                tree.forget(pid)
        for pid in sorted(new):  # So that a parent usually comes before its children.
            # On macOS, psutil can raise the last two for the environment of any process.
            with contextlib.suppress(psutil.Error, OSError, SystemError):
                if owner := self._owner_of(psutil.Process(pid)):
                    owner.adopt(pid)

    def kill(self, tree: ProcessTree) -> Iterator[None]:
        """Kill until no member is left, yielding whenever the caller should wait a moment."""
        for _ in range(_KILL_ROUNDS):
            self.refresh()
            if not tree.kill_members():
                break
            yield

    def _owner_of(self, process: psutil.Process) -> ProcessTree | None:
        parent, session = process.ppid(), _session(process.pid)
        for tree in self.trees.values():
            is_child = parent in tree.members and _may_be_parent(tree.members[parent], process)
            if is_child or (tree.root and tree.root in (session, process.pid)):
                return tree
        return self.trees.get(process.environ().get(MARK_VARIABLE, ""))


def _may_be_parent(parent: psutil.Process, child: psutil.Process) -> bool:
    """On Windows an orphan keeps its parent's id, which a later process may be given."""
    return sys.platform != "win32" or parent.create_time() <= child.create_time()


def _cpu_seconds(pid: int) -> float:
    """Return a process's CPU time, with its ended threads and reaped children. Linux only."""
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
    """Slower to read than the resident size, but does not count a shared page twice."""
    with users.inspecting(process.pid), contextlib.suppress(psutil.Error):
        info = process.memory_full_info()
        return int(getattr(info, "pss", info.uss))
    with contextlib.suppress(psutil.Error):
        return process.memory_info().rss
    return 0
