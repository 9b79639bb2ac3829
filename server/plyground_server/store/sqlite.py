"""A database in a file."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import sqlalchemy as sa
from sqlalchemy.orm import Session

from plyground_server.errors import HostError, NotFound, Refusal
from plyground_server.store.backend import Backend, Unavailable
from plyground_server.store.migrations import damaged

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
            with contextlib.suppress(OSError):  # SQLite will say why it cannot make the file.
                self.path.touch(OWNER_ONLY)  # Its -wal and -shm files get the same mode.
        self._resources = contextlib.ExitStack()
        # Closing a file folds its log into it, and it may yet turn out not to be ours to change.
        has_log = Path(f"{self.path.resolve()}-wal").exists()
        self.readers = self._engine("BEGIN", read_only=has_log, pool_size=6, max_overflow=-1)
        # One connection writes: older SQLite has a race between several. It locks as it begins,
        # since a transaction that has read cannot wait for the lock.
        self.writer = self._engine("BEGIN IMMEDIATE", pool_size=1, max_overflow=0)

    def claim(self) -> None:
        lock = filelock.FileLock(f"{self.path.resolve()}.lock", blocking=False, thread_local=False)
        try:
            self._resources.enter_context(lock)
        except filelock.Timeout:
            raise HostError(
                f"Another referee is using {self.path}. Stop it, or name another file with --db."
            ) from None
        except OSError as error:
            raise HostError(f"Cannot write beside {self.path}: {error.strerror}.") from error
        with self.writer.connect() as connection:
            _pragma(connection, "journal_mode = WAL")

    def explain(self, error: Exception, verb: str) -> Exception:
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

    def check_pages(self, session: Session) -> None:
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

    def _engine(self, begin: str, read_only: bool = False, **pool: int) -> sa.Engine:
        uri = self.path.absolute().as_uri() + "?mode=ro" * read_only
        engine = sa.create_engine(
            "sqlite://",
            creator=lambda: sqlite3.connect(uri, _BUSY_SECONDS, check_same_thread=False, uri=True),
            poolclass=sa.QueuePool,
            **pool,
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
