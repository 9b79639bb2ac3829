"""The referee's Prometheus metrics."""

import asyncio
import contextlib
import socket
from collections import deque
from collections.abc import AsyncIterator

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    make_asgi_app,
)
from uvicorn.server import ServerState

from plyground_common.errors import HostError
from plyground_games.outcomes import Reason, Void
from plyground_server.http_connections import TimedConnection, http_config
from plyground_server.limits import METRICS_CONNECTIONS
from plyground_server.records import Attempt
from plyground_server.referee.clock import Countdown
from plyground_server.referee.referee import Referee
from plyground_server.rpc.server import Endpoint

_LAG_BUCKETS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10)
_RATE_SECONDS = 10


@contextlib.asynccontextmanager
async def serve_metrics(referee: Referee, endpoint: Endpoint) -> AsyncIterator[Endpoint]:
    """Serve metrics on the running loop. A `uvicorn.Server` would replace the signal handlers."""
    app = make_asgi_app(_Metrics(referee).registry)
    config = http_config(app, METRICS_CONNECTIONS, log_config=None, access_log=False)
    state = ServerState()
    host = endpoint.host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server(
            (host, endpoint.port), family=family, dualstack_ipv6=host == "::"
        )
    except OSError as error:
        raise HostError(f"Cannot serve metrics on {endpoint}: {error.strerror}.") from error
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: TimedConnection(config, state, {}), sock=listener)
    try:
        yield Endpoint(endpoint.host, listener.getsockname()[1])
    finally:
        server.close()
        for connection in list(state.connections):
            connection.transport.abort()


class _Metrics:
    def __init__(self, referee: Referee) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, help: str, *labels: str) -> Counter:
            return Counter(f"plyground_{name}", help, labels, registry=registry)

        def gauge(name: str, help: str) -> Gauge:
            return Gauge(f"plyground_{name}", help, registry=registry)

        self._lag = Histogram(
            "plyground_loop_lag_seconds",
            "How late the event loop is.",
            registry=registry,
            buckets=_LAG_BUCKETS,
        )
        self._moves = counter("moves", "Agents' moves, in matches that have ended.")
        self._matches = counter("matches", "Matches stored.")
        self._voids = counter("void_attempts", "Attempts that were void.")
        self._forfeits = counter("forfeits", "Seats lost by an agent's fault.", "reason")
        self._rate = gauge("moves_per_second", f"Over the last {_RATE_SECONDS} seconds.")
        self._live = gauge("live_matches", "Matches in play.")
        self._streams = gauge("agent_streams", "Agents' processes that are connected.")
        for reason in Reason:
            if reason.is_forfeit:
                self._forfeits.labels(reason)

        self._referee = referee
        self._moves_by_second = deque([0], maxlen=_RATE_SECONDS)
        self._this_second = Countdown(referee.clock, 1)
        referee.listeners.append(self._note_attempt)
        referee.clock.listeners.append(self._note_heartbeat)

    def _note_attempt(self, attempt: Attempt) -> None:
        moves = sum(move.mover.is_seat for move in attempt.moves[attempt.opening_plies :])
        self._moves.inc(moves)
        self._moves_by_second[-1] += moves
        if isinstance(attempt.ending, Void):
            self._voids.inc()
            return
        self._matches.inc()
        for seat in attempt.ending.forfeiters:
            self._forfeits.labels(attempt.ending.seats[seat].reason).inc()

    def _note_heartbeat(self, lag: float) -> None:
        self._lag.observe(lag)
        self._live.set(len(self._referee.dispatcher.matches))
        if not self._this_second.seconds_left:
            self._this_second.restart(1)
            self._rate.set(sum(self._moves_by_second) / _RATE_SECONDS)
            self._moves_by_second.append(0)
            self._streams.set(self._referee.sessions.count_streams())
