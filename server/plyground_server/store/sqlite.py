"""A database in a file."""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from plyground_common.errors import HostError, NotFound, Refusal
from plyground_server.store.backend import Backend, Unavailable
from plyground_server.store.migrations import damaged

if TYPE_CHECKING:
    from plyground_server.store.file_claims import FileClaim

OWNER_ONLY = 0o600  # A database holds code, logs and seeds.
_LEAST_BYTES = 512  # One page. SQLite would take a file of one byte for an empty database.
_BUSY_SECONDS = 1.0  # For one try at the write lock.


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
                self.path.touch(OWNER_ONLY)  # Its -wal and -shm files get the same mode.
            except OSError as error:
                raise HostError(f"Cannot write {self.path}: {error.strerror}.") from error
        self._resources = contextlib.ExitStack()
        self._claim: FileClaim | None = None
        self._rescued = ""  # Says where the results are, once the file has been lost.
        self._open(self.path.resolve())
        # SQLite cannot read a log without its index, and could not write an index here.
        if self._has_file("-wal") and not (
            self._has_file("-shm") or self._is_writable or may_be_new
        ):
            self._open_a_copy()

    def claim(self) -> None:
        from plyground_server.store.file_claims import FileClaim  # A reader needs no lock.

        if not self._is_writable:
            raise HostError(
                f"Cannot write to {self.path}: it or its folder is read-only. To play on, make a "
                "copy with `plyground backup`."
            )
        self._claim = self._resources.enter_context(contextlib.closing(FileClaim(self._file)))
        with self.writer.connect() as connection:
            _pragma(connection, "journal_mode = WAL")
            _pragma(connection, "schema_version")  # The first read makes the log.
        self._claim.note_files()

    def check_presence(self) -> None:
        if self._claim and self._claim.lost_file():
            self._rescued = self._rescued or self._rescue()
        if loss := self._loss_error():
            raise loss

    def allow_upgrade(self) -> None:
        if not self._is_writable:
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
        hint = " The disk may be full or failing." if code.startswith("SQLITE_IOERR") else ""
        return HostError(message + hint)

    def check_integrity(self, session: Session) -> None:
        if (finding := session.scalar(sa.text("PRAGMA quick_check(1)"))) != "ok":
            raise damaged(self.path, finding.splitlines()[-1])

    @contextlib.contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        with self.writer.connect() as connection:
            # With foreign keys on, rebuilding a table would delete the rows that refer to it.
            _pragma(connection, "foreign_keys = OFF")
            with connection.begin():
                yield connection
                if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                    raise HostError("The database was not upgraded: it refers to rows it lacks.")
            _pragma(connection, "foreign_keys = ON")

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

    def _open(self, file: Path) -> None:
        self._file = file
        if self._is_writable:
            # Closing a writable file merges its log into it, and it may be another program's.
            mode = "mode=ro" if self._has_file("-wal") else "mode=rw"
            self.readers = self._engine("BEGIN", lambda: mode, pool_size=6, max_overflow=-1)
        else:
            self.readers = self._engine("BEGIN", self._read_only_mode, poolclass=sa.NullPool)
        # Only one connection writes, since older SQLite has a race between several. It takes the
        # lock as it begins, since a transaction that has already read cannot wait for the lock.
        self.writer = self._engine(
            "BEGIN IMMEDIATE", lambda: "mode=rw", pool_size=1, max_overflow=0
        )

    def _read_only_mode(self) -> str:
        """A file with no log is not in use, so it is read as immutable, which needs no log."""
        return "mode=ro" if self._has_file("-wal") else "immutable=1"

    def _open_a_copy(self) -> None:
        """Switch to a temporary copy, which is deleted when the backend is closed."""
        super().close()
        folder = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="plyground-"))
        for suffix in filter(self._has_file, ("", "-wal")):
            shutil.copyfile(f"{self._file}{suffix}", Path(folder, f"copy.db{suffix}"))
        self._open(Path(folder, "copy.db"))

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
            with self.writer.connect() as connection:
                connection.connection.cursor().execute("VACUUM INTO ?", [copy])
        except (OSError, sqlite3.Error):
            return " Its results could not be saved."
        return f" The results so far are saved in {copy}. Give that to --db."

    def _engine(self, begin: str, mode: Callable[[], str], **pool: Any) -> sa.Engine:
        def connect() -> sqlite3.Connection:
            uri = f"{self._file.as_uri()}?{mode()}"
            return sqlite3.connect(uri, _BUSY_SECONDS, check_same_thread=False, uri=True)

        engine = sa.create_engine(
            "sqlite://", creator=connect, **{"poolclass": sa.QueuePool} | pool
        )

        @sa.event.listens_for(engine, "connect")
        def configure(connection: Any, _: object) -> None:
            connection.isolation_level = None  # The driver would leave DDL outside transactions.
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = FULL")

        sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
        return engine


def _pragma(connection: sa.Connection, setting: str) -> None:
    """Pragmas are ignored inside a transaction, so this goes to the driver directly."""
    connection.connection.cursor().execute(f"PRAGMA {setting}")
