"""Asks a referee whether it is ready, by gRPC's standard health check."""

from typing import Any

from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from plyground_agents.transport.wire import Address


def is_ready(address: Address) -> bool:
    with address.calling() as channel:
        stub: Any = HealthStub(channel)  # The published types leave out the stub's methods.
        status: int = stub.Check(HealthCheckRequest(), timeout=5).status
    return status == HealthCheckResponse.SERVING
