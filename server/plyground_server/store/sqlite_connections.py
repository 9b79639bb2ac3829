"""Connects to an SQLite file, and copies one through a connection."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa


def file_uri(file: PurePath, mode: str) -> str:
    """Escape the whole path. `as_uri` makes a UNC path's server a host, which SQLite refuses."""
    return f"file:{quote(os.fsencode(file), safe='')}?{mode}"


def make_engine(
    file: Path, mode: Callable[[], str], begin: str, busy_seconds: float, **pool: Any
) -> sa.Engine:
    """Make an engine that starts each transaction with `begin`. `mode` gives the URI's query."""

    def connect() -> sqlite3.Connection:
        uri = file_uri(file, mode())
        return sqlite3.connect(uri, timeout=busy_seconds, check_same_thread=False, uri=True)

    engine = sa.create_engine("sqlite://", creator=connect, **{"poolclass": sa.QueuePool} | pool)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.isolation_level = None  # The driver would leave DDL outside transactions.
        connection.execute("PRAGMA foreign_keys = ON")
        _make_durable(connection)

    sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


def pragma(connection: sa.Connection, setting: str) -> None:
    """Pragmas are ignored inside a transaction, so this goes to the driver directly."""
    connection.connection.cursor().execute(f"PRAGMA {setting}")


def copy_database(engine: sa.Engine, copy: Path) -> None:
    """Write a consistent snapshot to a new or empty file, which needs no file beside it."""
    with engine.connect() as connection, _sole_connection(copy) as target:
        source: Any = connection.connection.driver_connection
        source.execute("BEGIN")
        source.execute("PRAGMA schema_version")  # Lock it now, since `backup` would wait forever.
        source.backup(target)
    leave_wal_mode(copy)


def leave_wal_mode(file: Path) -> None:
    """Merge the write-ahead log into a file that nobody else has open."""
    with _sole_connection(file) as connection:
        connection.execute("PRAGMA journal_mode = DELETE")
    Path(f"{file}-shm").unlink(missing_ok=True)


def vacuum(file: Path) -> None:
    """Drop a file's free pages, which still hold what was deleted."""
    with _sole_connection(file) as connection:
        connection.execute("VACUUM")


@contextlib.contextmanager
def _sole_connection(file: Path) -> Iterator[sqlite3.Connection]:
    with contextlib.closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # WAL mode then shares no memory.
        _make_durable(connection)
        yield connection


def _make_durable(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    # On macOS, a plain fsync leaves the data in the drive's cache.
    connection.execute("PRAGMA fullfsync = ON")
    connection.execute("PRAGMA checkpoint_fullfsync = ON")
