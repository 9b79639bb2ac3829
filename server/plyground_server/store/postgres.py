"""A database on a PostgreSQL server."""

from typing import Any

import psycopg
import sqlalchemy as sa

from plyground_common.errors import HostError, Refusal
from plyground_server.store.backend import Backend, Unavailable

# These defaults, which the URL can override, limit the wait for a server that has vanished.
_CONNECTION = {"connect_timeout": "5", "tcp_user_timeout": "20000", "keepalives_idle": "10"}
_TEMPORARY_STATES = ("08", "57P", "53300")  # Disconnected, shutting down, too many clients.
_CLAIM = "SELECT pg_try_advisory_lock(hashtext('plyground ' || coalesce(current_schema(), '')))"


class Postgres(Backend):
    is_remote = True
    driver_error = psycopg.Error

    def __init__(self, url: sa.URL) -> None:
        self.name = str(
            sa.URL.create("postgresql", url.username, None, url.host, url.port, url.database)
        )
        query = _CONNECTION | dict(url.query) | {"client_encoding": "utf8"}
        url = url.set(drivername="postgresql+psycopg", query=query)
        self.readers = sa.create_engine(
            url, isolation_level="REPEATABLE READ", pool_size=6, pool_pre_ping=True
        )
        self.writer = sa.create_engine(url, pool_size=1, max_overflow=0)
        self._was_claimed = False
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

    def _set_up_writer(self, connection: Any, _: object) -> None:
        """Claim the database on each new connection, since a claim ends with its connection."""
        connection.execute("SET synchronous_commit = on; SET lock_timeout = '1s'")
        has_claim = connection.execute(_CLAIM).fetchone()[0]
        connection.commit()
        if not has_claim:
            connection.close()
            message = f"Another referee is using {self.name}. Stop it, or name another with --db."
            # After a reconnection, the holder may be this referee's own previous connection.
            awaited = f"another connection to let go of {self.name}"
            raise Unavailable(message, awaited) if self._was_claimed else HostError(message)
