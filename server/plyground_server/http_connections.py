"""Drops idle and stalled HTTP connections, which uvicorn would keep open for ever."""

import asyncio
import math
import time
from typing import Any

import h11
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from plyground_server import limits

_CHECK_SECONDS = 1.0


def http_config(app: Any, connections: int, **more: Any) -> uvicorn.Config:
    """Configure uvicorn to take at most `connections` at once, each with deadlines."""
    return uvicorn.Config(
        app,
        http=TimedConnection,
        ws="none",
        log_level="error",
        lifespan="off",
        server_header=False,
        limit_concurrency=connections,
        limit_connection_max_age=limits.HTTP_REUSE_SECONDS,
        **more,
    )


class TimedConnection(H11Protocol):
    """A connection whose client has a deadline to send each request and to read each response."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._make_room()
        super().connection_made(transport)
        self._idle_since = self._drained_at = time.monotonic()
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check_deadlines)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._idle_since = time.monotonic()
        super().on_response_complete()

    @property
    def waiting_since(self) -> float:
        """When the server began to wait for the next request, or infinity during a response."""
        is_waiting = self.conn.their_state in (h11.IDLE, h11.SEND_BODY)
        return self._idle_since if is_waiting else math.inf

    def drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()  # Closing would wait until the client had read everything.

    def _check_deadlines(self) -> None:
        now = time.monotonic()
        if not (self.transport.is_closing() or self.transport.get_write_buffer_size()):
            self._drained_at = now
        if now - min(self.waiting_since, self._drained_at) > limits.HTTP_WAIT_SECONDS:
            self.drop()
        else:
            self._timer = self.loop.call_later(_CHECK_SECONDS, self._check_deadlines)

    def _make_room(self) -> None:
        """Drop the longest idle connection, if this new one would fill the server."""
        if len(self.connections) + 1 < (self.limit_concurrency or math.inf):
            return
        others = (other for other in self.connections if isinstance(other, TimedConnection))
        oldest = min(others, key=lambda other: other.waiting_since, default=None)
        if oldest and oldest.waiting_since < math.inf:
            oldest.drop()
