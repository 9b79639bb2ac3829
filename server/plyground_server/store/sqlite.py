"""A database in a file.

On a local disk it is in WAL mode, where readers and the writer never wait for each other. That
mode needs shared memory, so a file that other machines may open has a rollback journal instead.
"""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa
from sqlalchemy.orm import Session

from plyground_common.errors import HostError, NotFound, Refusal
from plyground_server.store.backend import Backend, Unavailable
from plyground_server.store.disks import is_local
from plyground_server.store.migrations import damaged
from plyground_server.store.sqlite_connections import (
    copy_database,
    leave_wal_mode,
    make_engine,
    pragma,
)

if TYPE_CHECKING:
    from plyground_server.store.file_claims import FileClaim

OWNER_ONLY = 0o600  # A database holds code, logs and seeds.
_LEAST_BYTES = 512  # One page. SQLite would take a file of one byte for an empty database.
# How long a reader, and the writer, try for a lock. With a rollback journal, a writer that is
# waiting keeps new readers out, so they must outlast it.
_BUSY_SECONDS = (1.0, 1.0)
_SHARED_BUSY_SECONDS = (30.0, 5.0)


class Sqlite(Backend):
    driver_error = sqlite3.Error

    def __init__(self, location: str, may_be_new: bool) -> None:
        if location in ("", ":memory:"):
            raise Refusal("Results are kept in a file. Name one, such as results.db.")
        self.path = Path(os.path.expanduser(location))  # noqa: PTH111  # Path's raises at "~typo".
        self.name = str(self.path)
        self._check_path(may_be_new)
        if not self.path.exists():
            try:
                self.path.touch(OWNER_ONLY)  # The files that SQLite adds get the same mode.
            except OSError as error:
                raise HostError(f"Cannot write {self.path}: {error.strerror}.") from error
        self._resources = contextlib.ExitStack()
        self._claim: FileClaim | None = None
        self._rescued = ""  # Says where the results are, once the file has been lost.
        file = self.path.resolve()
        # A journal shows that another machine reaches this folder, even if the disk is ours.
        self._open(file, is_shared=Path(f"{file}-journal").exists() or not is_local(file.parent))
        if self._is_shared and self._is_writable and self._is_in_wal_mode():
            self._refuse_if_in_use()
            # A reader leaves a log alone. Its referee may be running, with locks unseen from here.
            self.needs_upgrade = may_be_new or not self._has_file("-wal")
            self._open_a_copy()  # The checks read the copy, so a file that fails them is untouched.
        elif self._lacks_an_index() and not (self._is_writable or may_be_new):
            self._open_a_copy()  # SQLite cannot read a log without an index, nor write one here.

    def claim(self) -> None:
        from plyground_server.store.file_claims import FileClaim  # A reader needs no lock.

        if self.needs_upgrade:
            super().close()
            self._open(self.path.resolve(), is_shared=True)
        if not self._is_writable:
            raise HostError(
                f"Cannot write to {self.path}: it or its folder is read-only. To play on, make a "
                "copy with `plyground backup`."
            )
        self._claim = self._resources.enter_context(contextlib.closing(FileClaim(self._file)))
        if self.needs_upgrade:
            leave_wal_mode(self._file)
            self.needs_upgrade = False
        with self.writer.connect() as connection:
            if self._is_shared:
                pragma(connection, "journal_mode = TRUNCATE")
                pragma(connection, "user_version = 0")  # The first write makes the journal.
            else:
                pragma(connection, "journal_mode = WAL")
                pragma(connection, "schema_version")  # The first read makes the log.
        self._claim.note_files()

    def check_presence(self) -> None:
        if self._claim and self._claim.lost_file():
            self._rescued = self._rescued or self._rescue()
        if loss := self._loss_error():
            raise loss

    def allow_upgrade(self) -> None:
        if not self._is_writable:
            self._open_a_copy()

    def allow_long_read(self) -> None:
        if self._is_shared:
            self._open_a_copy()

    def explain(self, error: Exception, verb: str) -> Exception:
        if loss := self._loss_error():
            return loss
        code = getattr(error, "sqlite_errorname", "")
        message = f"Cannot {verb} {self.path}: {error}."
        if code == "SQLITE_NOTADB":
            return Refusal(f"{self.path} is not a Plyground database.")
        if code.startswith("SQLITE_CORRUPT"):
            return damaged(self.path, str(error))
        if code.startswith("SQLITE_BUSY"):
            return Unavailable(message, f"another process to unlock {self.path}")
        if code == "SQLITE_READONLY_ROLLBACK":
            return HostError(
                f"Cannot read {self.path}: a referee was stopped while writing to it. Any command "
                "repairs it, if run by someone who may write to it and its folder."
            )
        hint = " The disk may be full or failing." if code.startswith("SQLITE_IOERR") else ""
        return HostError(message + hint)

    def check_integrity(self, session: Session) -> None:
        if (finding := session.scalar(sa.text("PRAGMA quick_check(1)"))) != "ok":
            raise damaged(self.path, finding.splitlines()[-1])

    @contextlib.contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        with self.writer.connect() as connection:
            # With foreign keys on, rebuilding a table would delete the rows that refer to it.
            pragma(connection, "foreign_keys = OFF")
            with connection.begin():
                yield connection
                if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                    raise HostError("The database was not upgraded: it refers to rows it lacks.")
            pragma(connection, "foreign_keys = ON")

    def close(self) -> None:
        super().close()
        self._resources.close()

    def _check_path(self, may_be_new: bool) -> None:
        if not may_be_new and not self.path.exists():
            raise NotFound(
                f"There is no database at {self.path}. Play a tournament first (try "
                "`plyground demo`), or say where the results are with --db or --server."
            )
        if self.path.is_dir():
            raise Refusal(f"{self.path} is a folder. Name a database file, such as results.db.")
        if not self.path.parent.is_dir():
            raise Refusal(f"There is no folder {self.path.parent} to keep {self.path.name} in.")
        if self.path.exists() and 0 < self.path.stat().st_size < _LEAST_BYTES:
            raise Refusal(f"{self.path} is not a Plyground database.")

    @property
    def _is_writable(self) -> bool:
        return os.access(self._file, os.W_OK) and os.access(self._file.parent, os.W_OK)

    def _has_file(self, suffix: str) -> bool:
        return Path(f"{self._file}{suffix}").exists()

    def _lacks_an_index(self) -> bool:
        """Whether the file has a log, but no index of it that this machine can rely on."""
        return self._has_file("-wal") and (self._is_shared or not self._has_file("-shm"))

    def _is_in_wal_mode(self) -> bool:
        if self._has_file("-wal"):
            return True
        if self._has_file("-journal"):
            return False  # Do not open it: closing it would drop any locks that this process holds.
        with contextlib.suppress(OSError), self._file.open("rb") as file:
            return file.read(19)[18:] == b"\2"  # The header's write version.
        return False

    def _open(self, file: Path, *, is_shared: bool = False) -> None:
        self._file, self._is_shared = file, is_shared
        read_seconds, write_seconds = _SHARED_BUSY_SECONDS if is_shared else _BUSY_SECONDS
        reader = partial(make_engine, file, begin="BEGIN", busy_seconds=read_seconds)
        if self._is_writable:
            # Closing a writable file merges its log into it, and it may be another program's.
            mode = "mode=ro" if self._has_file("-wal") else "mode=rw"
            self.readers = reader(lambda: mode, pool_size=6, max_overflow=-1)
        else:
            self.readers = reader(self._read_only_mode, poolclass=sa.NullPool)
        # Only one connection writes, since older SQLite has a race between several. It takes the
        # lock as it begins, since a transaction that has already read cannot wait for the lock.
        self.writer = make_engine(
            file, lambda: "mode=rw", "BEGIN IMMEDIATE", write_seconds, pool_size=1, max_overflow=0
        )

    def _read_only_mode(self) -> str:
        """A file with no log or journal is not in use. Read as immutable, it needs neither."""
        return "mode=ro" if self._has_file("-wal") or self._has_file("-journal") else "immutable=1"

    def _open_a_copy(self) -> None:
        """Switch to a temporary copy, which is deleted when the backend is closed."""
        folder = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="plyground-"))
        copy = Path(folder, "copy.db")
        try:
            if self.needs_upgrade or self._lacks_an_index():
                for suffix in filter(self._has_file, ("", "-wal")):
                    shutil.copyfile(f"{self._file}{suffix}", f"{copy}{suffix}")
            else:
                copy_database(self.readers, copy)
        except OSError as error:
            raise HostError(f"Cannot copy {self.path} to {folder}: {error.strerror}.") from error
        super().close()
        self._open(copy)

    def _refuse_if_in_use(self) -> None:
        from plyground_server.store.file_claims import FileClaim

        if self._has_file(".lock"):
            FileClaim(self._file).close()

    def _loss_error(self) -> HostError | None:
        lost = self._claim.lost_file() if self._claim else None
        if not lost and self._file.exists():
            return None
        name = (lost or self._file).name
        return HostError(f"{name} was deleted or replaced while it was in use.{self._rescued}")

    def _rescue(self) -> str:
        """Copy a deleted database through the connection that is still open, and say where to."""
        try:
            prefix = f"{self._file.stem}-rescued-"
            descriptor, copy = tempfile.mkstemp(self._file.suffix, prefix, self._file.parent)
            os.close(descriptor)
            copy_database(self.writer, Path(copy))
        except (OSError, sqlite3.Error):
            return " Its results could not be saved."
        return f" The results so far are saved in {copy}. Give that to --db."
