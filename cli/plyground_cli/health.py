"""A container's health check: `python -m plyground_cli.health [HOST:PORT]` exits 0 if ready."""

import sys
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from plyground_agents.transport.wire import Address, RefereeError


def main(server: str = "localhost") -> None:
    address = Address(server)
    with address.open_channel() as channel:
        stub: Any = HealthStub(channel)  # Its published types leave out the methods.
        try:
            status = stub.Check(HealthCheckRequest(), timeout=5).status
        except grpc.RpcError as error:
            sys.exit(str(RefereeError(address, error)))
    if status != HealthCheckResponse.SERVING:
        sys.exit("The referee is not ready.")


if __name__ == "__main__":
    main(*sys.argv[1:])
