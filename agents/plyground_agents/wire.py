"""A gRPC channel to a referee, and what its failures mean."""

import ipaddress
import re

import grpc

from plyground_games import SpecError

DEFAULT_PORT = 50051

_CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),  # `http_proxy` would capture even localhost.
    ("grpc.max_reconnect_backoff_ms", 2000),
    # Notice a referee that has vanished. The last option is the one that enforces the timeout.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.ping_timeout_ms", 20_000),
]

# The request itself was wrong, so trying again will not help.
_REFUSALS = {
    grpc.StatusCode.ALREADY_EXISTS,
    grpc.StatusCode.FAILED_PRECONDITION,
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.NOT_FOUND,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.UNAUTHENTICATED,
}


class RefereeError(Exception):
    """A referee refused a call, or could not be reached."""

    def __init__(self, server: str, error: grpc.RpcError) -> None:
        self.refused = error.code() in _REFUSALS
        if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
            super().__init__(f"No referee answers at {server}.")
        else:
            super().__init__(error.details() or error.code().name)


def split_address(server: str) -> tuple[str, int]:
    match = re.fullmatch(r"([\w.-]+|\[[\w:.%]+\])(?::(\d{1,5}))?", server.strip())
    if not match or int(match[2] or 0) > 65535:
        raise SpecError(f"Write the server as HOST:PORT, like localhost:50051, not {server!r}.")
    return match[1].lower(), int(match[2] or DEFAULT_PORT)


def is_local(server: str) -> bool:
    host, _ = split_address(server)
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def open_channel(server: str) -> grpc.Channel:
    host, port = split_address(server)
    return grpc.insecure_channel(f"{host}:{port}", options=_CHANNEL_OPTIONS)


def bearer(token: str) -> tuple[tuple[str, str]]:
    """The metadata that presents a token."""
    return (("authorization", f"Bearer {token}"),)
