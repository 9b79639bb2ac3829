"""Keeps other referees out of a database file, and notices if the file is taken away."""

import contextlib
import errno
import struct
import sys
from pathlib import Path

import filelock

from plyground_common.errors import HostError

_LOCKED_BYTE = 2**62  # Beyond any data, since on SMB a locked byte cannot be read.


class FileClaim:
    """An exclusive lock on a database file.

    Close it after SQLite's connections, since closing a file drops this process's locks on it.
    """

    def __init__(self, path: Path) -> None:
        self._paths = [Path(f"{path.resolve()}{suffix}") for suffix in ("", "-wal", "-shm")]
        self._inodes: dict[Path, int | None] = {}
        with contextlib.ExitStack() as resources:
            # The lock file must stay, on Windows too: it keeps the database out of snapshots.
            lock = filelock.FileLock(
                f"{path.resolve()}.lock",
                blocking=False,
                thread_local=False,
                preserve_lock_file=True,
            )
            try:
                resources.enter_context(lock)
                _lock_the_file_itself(path, resources)
            except OSError as error:
                if isinstance(error, filelock.Timeout) or error.errno == errno.EAGAIN:
                    raise HostError(
                        f"Another referee is using {path}. Stop it, or name another file with --db."
                    ) from None
                file = error.filename or path
                raise HostError(f"Cannot write {file}: {error.strerror}.") from error
            self._resources = resources.pop_all()

    def note_files(self) -> None:
        """Remember the database's files. Call this once SQLite has made its write-ahead log."""
        self._inodes = {path: _inode_of(path) for path in self._paths if path.exists()}

    def lost_file(self) -> Path | None:
        """One of the noted files that has been deleted or replaced."""
        lost = (path for path, inode in self._inodes.items() if _inode_of(path) != inode)
        return next(lost, None)

    def close(self) -> None:
        self._resources.close()


def _inode_of(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None


def _lock_the_file_itself(path: Path, resources: contextlib.ExitStack) -> None:
    """Also take an open-file-description lock on Linux, since a lock file can be deleted."""
    if sys.platform == "linux":
        import fcntl

        file = resources.enter_context(path.open("r+b"))
        one_byte = struct.pack("hhqqq", fcntl.F_WRLCK, 0, _LOCKED_BYTE, 1, 0)
        try:
            fcntl.fcntl(file, fcntl.F_OFD_SETLK, one_byte)  # SQLite's own locks do not disturb it.
        except OSError as error:
            if error.errno != errno.EINVAL:  # An older gVisor has no such locks.
                raise
