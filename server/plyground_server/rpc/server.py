"""The gRPC server: our services, health checking and reflection, on one port."""

import asyncio
import ipaddress
from dataclasses import dataclass, replace
from typing import NamedTuple

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from plyground.v1 import agents_pb2, results_pb2, teams_pb2, tournaments_pb2
from plyground.v1.agents_pb2_grpc import add_AgentServiceServicer_to_server
from plyground.v1.results_pb2_grpc import add_ResultsServiceServicer_to_server
from plyground.v1.teams_pb2_grpc import add_TeamServiceServicer_to_server
from plyground.v1.tournaments_pb2_grpc import add_TournamentServiceServicer_to_server
from plyground_common.errors import HostError
from plyground_server.limits import FRAME_BYTES
from plyground_server.referee.referee import Referee
from plyground_server.rpc.access import Access
from plyground_server.rpc.agents import AgentService
from plyground_server.rpc.results import ResultsService
from plyground_server.rpc.teams import TeamService
from plyground_server.rpc.tournaments import TournamentService
from plyground_server.teams.hosting import TeamHosting

_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Or a second referee would silently share the port.
    # By default gRPC turns calls away once 1,000 are waiting, as when a class reconnects.
    ("grpc.server.max_pending_requests", 20_000),
    ("grpc.server.max_pending_requests_hard_limit", 30_000),
    ("grpc.max_receive_message_length", FRAME_BYTES),
    # Notice a client that has vanished. The last option is the one that enforces the timeout.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.ping_timeout_ms", 20_000),
    # Let clients check on us too.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
]
_SERVICES = [
    service.full_name
    for module in (agents_pb2, tournaments_pb2, results_pb2, teams_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
]
_STOP_SECONDS = 0.2
_CALLS_END_SECONDS = 1.0


class Tls(NamedTuple):
    """A private key and its certificate, in PEM form."""

    key: bytes
    certificate: bytes


@dataclass(frozen=True)
class Endpoint:
    host: str = "127.0.0.1"
    port: int = 0  # 0 for any that is free.
    tls: Tls | None = None
    plaintext: bool = False  # Whether secrets may cross the network without TLS.

    def __str__(self) -> str:
        host = self.host.strip("[]")
        return f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host.strip("[]")).is_loopback
        except ValueError:
            return self.host == "localhost"

    def from_this_machine(self) -> "Endpoint":
        is_everywhere = self.host.strip("[]") in ("0.0.0.0", "::")
        return Endpoint("127.0.0.1", self.port) if is_everywhere else self


class RpcServer:
    def __init__(self, endpoint: Endpoint) -> None:
        self._server = grpc.aio.server(options=_OPTIONS)
        self._earlier_tasks = asyncio.all_tasks()
        self._health = health.aio.HealthServicer()
        self.endpoint = self._listen(endpoint)
        # Launched agents use no TLS: they have no certificate to trust, and stay on this machine.
        plain = self._listen(Endpoint()) if endpoint.tls else self.endpoint
        self.local_endpoint = plain.from_this_machine()
        self._agent_servers: list[grpc.aio.Server] = []

    async def start(self, referee: Referee, access: Access, teams: TeamHosting) -> None:
        server, self._referee, self._teams = self._server, referee, teams
        agents = AgentService(referee, access, teams, self.endpoint.port)
        add_AgentServiceServicer_to_server(agents, server)
        add_TournamentServiceServicer_to_server(TournamentService(referee, access, teams), server)
        add_TeamServiceServicer_to_server(TeamService(referee, access, teams), server)
        add_ResultsServiceServicer_to_server(ResultsService(referee, access), server)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        everything = [*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(everything, server)
        await self._set_health(is_ready=False)
        await server.start()

    async def listen_for_launched(self, address: str) -> str:
        """Open an address at which only launched agents can play. Return the bound address."""
        server = grpc.aio.server(options=_OPTIONS)
        self._agent_servers.append(server)
        agents = AgentService(self._referee, Access(), self._teams)
        add_AgentServiceServicer_to_server(agents, server)
        try:
            port = server.add_insecure_port(address)
        except RuntimeError:
            raise HostError(f"Cannot listen for agents on {address}.") from None
        await server.start()
        return f"{address.rpartition(':')[0]}:{port}" if address.endswith(":0") else address

    async def report_ready(self) -> None:
        await self._set_health(is_ready=True)

    async def stop(self) -> None:
        await self._health.enter_graceful_shutdown()
        servers = [self._server, *self._agent_servers]
        await asyncio.gather(*(server.stop(_STOP_SECONDS) for server in servers))
        # The calls' tasks end a little later, and print a traceback if the loop's end cancels them.
        if calls := asyncio.all_tasks() - self._earlier_tasks:
            await asyncio.wait(calls, timeout=_CALLS_END_SECONDS)

    def _listen(self, endpoint: Endpoint) -> Endpoint:
        try:
            if endpoint.tls:
                credentials = grpc.ssl_server_credentials([endpoint.tls])
                port = self._server.add_secure_port(str(endpoint), credentials)
            else:
                port = self._server.add_insecure_port(str(endpoint))
        except RuntimeError:
            raise HostError(
                f"Cannot listen on {endpoint}: the port is in use, or the address is not this "
                "machine's. Choose another with --port or --host."
            ) from None
        return replace(endpoint, port=port)

    async def _set_health(self, *, is_ready: bool) -> None:
        statuses = health_pb2.HealthCheckResponse
        status = statuses.SERVING if is_ready else statuses.NOT_SERVING
        for service in ["", *_SERVICES]:
            await self._health.set(service, status)
