"""Emulates the process groups that code in a sandbox asks for.

The whole sandbox stays one real group, so that it can be stopped and killed at once. Code that
gives a child a group of its own, and later signals that group, must reach only that child's tree.
"""

import contextlib
import errno
import os
from pathlib import Path

from plyground_sandbox import groups


class Subgroups:
    """A process is in the subgroup of its nearest ancestor that leads one, itself included."""

    def __init__(self, sandbox_group: int) -> None:
        self._sandbox_group = sandbox_group
        self._leaders: set[int] = set()

    def create(self, leader: int) -> None:
        self._leaders.intersection_update(groups.members(self._sandbox_group))
        self._leaders.add(leader)

    def group_of(self, pid: int) -> int:
        if os.getpgid(pid) != self._sandbox_group:
            raise OSError(errno.EPERM, "Not in the sandbox")
        while pid not in self._leaders and pid != self._sandbox_group and pid > 1:
            pid = _status_field(pid, "PPid")
        return pid if pid in self._leaders else self._sandbox_group

    def members(self, group: int) -> list[int]:
        found = []
        for pid in groups.members(self._sandbox_group):
            with contextlib.suppress(OSError):  # It has just ended.
                if self.group_of(pid) == group:
                    found.append(pid)
        return found


def process_of(thread: int) -> int:
    return _status_field(thread, "Tgid")


def _status_field(pid: int, name: str) -> int:
    status = Path(f"/proc/{pid}/status").read_bytes()
    return int(status.partition(f"\n{name}:".encode())[2].split()[0])
