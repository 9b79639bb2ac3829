"""Finds and signals the processes of one process group, on Linux."""

import contextlib
import os
from pathlib import Path


def members(group: int) -> list[int]:
    found = []
    for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if os.getpgid(pid) == group:
                found.append(pid)
    return found


def threads(group: int) -> list[int]:
    return [thread for pid in members(group) for thread in numbers_in(f"/proc/{pid}/task")]


def numbers_in(folder: str) -> list[int]:
    """List a process's threads or descriptors in /proc. A process that has exited has none."""
    try:
        return list(map(int, os.listdir(folder)))
    except (FileNotFoundError, ProcessLookupError):
        return []


def open_flags(pid: int, descriptor: int) -> int:
    info = Path(f"/proc/{pid}/fdinfo/{descriptor}").read_text()
    return int(info.partition("flags:")[2].split()[0], 8)


def send(group: int, signal: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal)
