"""Lists, measures and removes a folder that an untrusted agent has written to."""

import contextlib
import os
import shutil
import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from plyground_sandbox.limits import FOLDER_BYTES

_MIN_FOLDER_BYTES = 2**20
_BLOCK_BYTES = 512
_SHARES_OF_FREE_SPACE = 8


class Contents(NamedTuple):
    entries: int
    size: int  # In bytes, on the disk.


def walk(folder: str | Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield each entry below a folder, without following links. An unreadable part raises."""
    unread = [str(folder)]
    while unread:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            with os.scandir(unread.pop()) as listing:
                entries = list(listing)
            for entry in entries:
                with contextlib.suppress(FileNotFoundError):
                    status = entry.stat(follow_symlinks=False)
                    yield entry.path, status
                    if stat.S_ISDIR(status.st_mode):
                        unread.append(entry.path)


def measure(folder: str | Path) -> Contents:
    sizes = [disk_bytes(status) for _, status in walk(folder)]
    return Contents(len(sizes), sum(sizes))


def disk_bytes(status: os.stat_result) -> int:
    return int(getattr(status, "st_blocks", 0)) * _BLOCK_BYTES


def allowance(parent: Path) -> int:
    """Return the bytes that one agent may write below a folder: fewer on a nearly full disk."""
    share = shutil.disk_usage(parent).free // _SHARES_OF_FREE_SPACE
    return max(_MIN_FOLDER_BYTES, min(FOLDER_BYTES, share))


def is_disk_full(path: Path) -> bool:
    return shutil.disk_usage(path).free < _MIN_FOLDER_BYTES // 4


def remove(path: str | Path) -> None:
    """Remove a file or a folder, even one that is closed to its owner or nested very deep."""
    with contextlib.suppress(OSError, RecursionError):
        if stat.S_ISDIR(os.lstat(path).st_mode):
            shutil.rmtree(path)
        else:
            Path(path).unlink()
    if os.path.lexists(path) and os.name == "posix":
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, "--", path], stderr=subprocess.DEVNULL)
