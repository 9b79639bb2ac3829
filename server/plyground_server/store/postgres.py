"""A database on a PostgreSQL server."""

import os
import socket
from typing import Any

import psycopg
import sqlalchemy as sa

from plyground_common.errors import HostError, Refusal
from plyground_server.store.backend import Backend, Unavailable

# These defaults, which the URL can override, limit the wait for a server that has vanished.
_CONNECTION = {"connect_timeout": "5", "tcp_user_timeout": "20000", "keepalives_idle": "10"}
_TEMPORARY_STATES = ("08", "57P", "53300")  # Disconnected, shutting down, too many clients.
# By default, the server would keep a vanished client's session, and its locks, for two hours.
_KEEPALIVES = """
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;
    SET tcp_user_timeout = 30000
"""
_KEY = "hashtext('plyground ' || coalesce(current_schema(), ''))"
_CLAIM = f"SELECT pg_try_advisory_lock({_KEY})"
_HOLDER = f"""
    SELECT pid, application_name, usename, host(client_addr)
    FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND database = datid AND datname = current_database()
        AND (classid::bigint << 32 | objid::bigint) = {_KEY} AND objsubid = 1
"""
_FULL_ENCODINGS = ("UTF8", "SQL_ASCII")  # The latter stores UTF-8 as it is given.


class Postgres(Backend):
    is_remote = True
    driver_error = psycopg.Error

    def __init__(self, url: sa.URL, is_for_referee: bool) -> None:
        self.name = str(
            sa.URL.create("postgresql", url.username, None, url.host, url.port, url.database)
        )
        client = {"application_name": f"plyground, process {os.getpid()} on {socket.gethostname()}"}
        query = _CONNECTION | client | dict(url.query) | {"client_encoding": "utf8"}
        url = url.set(drivername="postgresql+psycopg", query=query)
        self.readers = sa.create_engine(
            url, isolation_level="REPEATABLE READ", pool_size=6, pool_pre_ping=True
        )
        self.writer = sa.create_engine(url, pool_size=1, max_overflow=0)
        self._was_claimed = False
        for engine in (self.readers, self.writer):
            sa.event.listen(engine, "connect", _set_keepalives)
        if is_for_referee:
            sa.event.listen(self.writer, "connect", self._check_encoding)
        sa.event.listen(self.writer, "connect", self._set_up_writer)

    def claim(self) -> None:
        self.writer.connect().close()
        self._was_claimed = True

    def explain(self, error: Exception, verb: str) -> Exception:
        cause = " ".join(str(error).partition("\n")[0].split()).removesuffix(".")
        message = f"Cannot {verb} {self.name}: {cause}."
        code = getattr(error, "sqlstate", None)
        if code == "55P03":  # lock_not_available
            return Unavailable(message, f"another process to unlock {self.name}")
        is_lost = isinstance(error, psycopg.OperationalError) and not code
        if is_lost or str(code).startswith(_TEMPORARY_STATES):
            return Unavailable(message, f"{self.name} to come back")
        return Refusal(message) if isinstance(error, psycopg.DataError) else HostError(message)

    def _check_encoding(self, connection: Any, _: object) -> None:
        """Refuse a database that could not store every name, log and source file unchanged."""
        encoding = connection.info.parameter_status("server_encoding")
        if encoding not in _FULL_ENCODINGS:
            connection.close()
            raise Refusal(
                f"{self.name} has the encoding {encoding}, which lacks characters that agents may "
                "print. Make a database with `createdb --encoding=UTF8 --locale=C "
                "--template=template0 NAME`, and move any results there with pg_dump."
            )

    def _set_up_writer(self, connection: Any, _: object) -> None:
        """Claim the database on each new connection, since a claim ends with its connection."""
        connection.execute("SET synchronous_commit = on; SET lock_timeout = '1s'")
        has_claim = connection.execute(_CLAIM).fetchone()[0]
        connection.commit()
        if not has_claim:
            holder = _describe_holder(connection)
            connection.close()
            message = (
                f"Another referee is using {self.name}{holder}. Stop it, or name another with --db."
            )
            # After a reconnection, the holder may be this referee's own previous connection.
            awaited = f"another connection to let go of {self.name}"
            raise Unavailable(message, awaited) if self._was_claimed else HostError(message)


def _set_keepalives(connection: Any, _: object) -> None:
    connection.execute(_KEEPALIVES)
    connection.commit()


def _describe_holder(connection: Any) -> str:
    """Say who has the claim, in brackets. The text is empty if the holder has just gone."""
    holder = connection.execute(_HOLDER).fetchone()
    if holder is None:
        return ""
    pid, application, user, address = holder
    origin = f" from {address}" if address else ""  # It is hidden from other users.
    return f" ({application or 'unnamed'}; connected as {user}{origin}; PostgreSQL's process {pid})"
