"""Opens a database: checks that it is ours, brings it up to date, and hands out transactions."""

import contextlib
import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import sqlalchemy as sa
from sqlalchemy.orm import Session

from plyground_server.errors import HostError, NotFound, Refusal
from plyground_server.store import migrations
from plyground_server.store.models import TournamentRow

_LEAST_BYTES = 512  # One page. SQLite would take a file of one byte for an empty database.
_BUSY_SECONDS = 1.0  # For one try at the write lock.


class DatabaseBusy(HostError):
    """Another process holds the write lock."""


class Database:
    """With `exclusive`, it is made if it is missing, and no other referee can open it."""

    def __init__(self, location: str, *, exclusive: bool = False) -> None:
        self.path = _sqlite_path(location)
        if not exclusive and not self.path.exists():
            raise NotFound(
                f"There is no database at {self.path}. Play a tournament first (try "
                "`plyground demo`), or say where the results are with --db or --server."
            )
        self._resources = contextlib.ExitStack()
        # Closing a file folds its log into it, and it may yet turn out not to be ours to change.
        has_log = Path(f"{self.path.resolve()}-wal").exists()
        self._readers = self._engine("BEGIN", read_only=has_log, pool_size=6, max_overflow=-1)
        # One connection writes: older SQLite has a race between several. It locks as it begins,
        # since a transaction that has read cannot wait for the lock.
        self._writer = self._engine("BEGIN IMMEDIATE", pool_size=1, max_overflow=0)
        try:
            self._prepare(exclusive)
        except BaseException:
            self.close()
            raise

    @contextlib.contextmanager
    def reading(self) -> Iterator[Session]:
        """A session that sees one moment of the database."""
        with self._explaining("read"), Session(self._readers) as session:
            yield session

    @contextlib.contextmanager
    def writing(self) -> Iterator[Session]:
        """A session that is committed to disk when the block ends."""
        with self._explaining("write to"), Session(self._writer) as session, session.begin():
            yield session

    def check_pages(self) -> None:
        """Reads the whole file, to find damage before anything is built on it."""
        with self.reading() as session:
            if (finding := session.scalar(sa.text("PRAGMA quick_check(1)"))) != "ok":
                raise migrations.damaged(self.path, finding.splitlines()[-1])
            if migrations.stored_revision(session.connection(), str(self.path)):
                session.execute(sa.select(TournamentRow.settings)).all()

    def back_up(self, copy: Path) -> None:
        """Writes one moment of it to a new file, while a referee may be writing on."""
        if copy.exists():
            raise Refusal(f"{copy} is there already. Name a new file.")
        if not copy.parent.is_dir():
            raise Refusal(f"There is no folder {copy.parent} to keep {copy.name} in.")
        self.check_pages()
        with tempfile.TemporaryDirectory(dir=copy.parent, prefix=".plyground-") as folder:
            draft = Path(folder, "copy.db").absolute()
            with self._explaining("copy"), self._readers.connect() as connection:
                connection.connection.cursor().execute("VACUUM INTO ?", [str(draft)])
            shutil.copymode(self.path, draft)  # It holds code and seeds.
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(copy)

    def close(self) -> None:
        self._readers.dispose()
        self._writer.dispose()
        self._resources.close()

    def _prepare(self, exclusive: bool) -> None:
        if self.path.is_dir():
            raise Refusal(f"{self.path} is a folder. Name a database file, such as results.db.")
        if not self.path.parent.is_dir():
            raise Refusal(f"There is no folder {self.path.parent} to keep {self.path.name} in.")
        if self.path.exists() and 0 < self.path.stat().st_size < _LEAST_BYTES:
            raise Refusal(f"{self.path} is not a Plyground database.")
        # Nothing is written until the file is known to be ours.
        with self.reading() as session:
            revision = migrations.stored_revision(session.connection(), str(self.path))
        if revision is None and not exclusive:
            raise NotFound(f"{self.path} holds no results yet.")
        if exclusive or revision != migrations.HEAD:
            self.check_pages()
            self._lock()
            with self._explaining("prepare"), self._writer.connect() as connection:
                # Pragmas are ignored inside a transaction, so this goes to the driver directly.
                connection.connection.cursor().execute("PRAGMA journal_mode = WAL")
        if revision != migrations.HEAD:
            with self._explaining("prepare"):
                migrations.upgrade(self._writer)

    def _lock(self) -> None:
        lock = filelock.FileLock(f"{self.path.resolve()}.lock", blocking=False, thread_local=False)
        try:
            self._resources.enter_context(lock)
        except filelock.Timeout:
            raise HostError(
                f"Another referee is using {self.path}. Stop it, or name another file with --db."
            ) from None
        except OSError as error:
            raise HostError(f"Cannot write beside {self.path}: {error.strerror}.") from error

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

    @contextlib.contextmanager
    def _explaining(self, verb: str) -> Iterator[None]:
        try:
            yield
        except json.JSONDecodeError as error:
            raise migrations.damaged(self.path, "a record cannot be read") from error
        except (sa.exc.DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            code = getattr(cause, "sqlite_errorname", "")
            if code == "SQLITE_NOTADB":
                raise Refusal(f"{self.path} is not a Plyground database.") from error
            if code.startswith("SQLITE_CORRUPT"):
                raise migrations.damaged(self.path, str(cause)) from error
            kind = DatabaseBusy if code.startswith("SQLITE_BUSY") else HostError
            hint = " The disk may be full or failing." if code.startswith("SQLITE_IOERR") else ""
            raise kind(f"Cannot {verb} {self.path}: {cause}.{hint}") from error


def _sqlite_path(location: str) -> Path:
    if "://" in location:
        try:
            url = sa.make_url(location)
        except (sa.exc.ArgumentError, ValueError):
            raise Refusal("--db takes a file's path, or a URL like sqlite:///results.db.") from None
        if url.get_backend_name() != "sqlite":
            raise Refusal(f"Results are kept in SQLite, not {url.get_backend_name()}.")
        location = url.database or ""
    if location in ("", ":memory:"):
        raise Refusal("Results are kept in a file. Name one, such as results.db.")
    return Path(os.path.expanduser(location))  # noqa: PTH111  # Path's own raises at "~typo".
