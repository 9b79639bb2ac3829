"""Opens a gRPC channel to a referee, and explains its failures."""

import contextlib
import ipaddress
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from plyground_common.errors import PlygroundError
from plyground_games import SpecError

if TYPE_CHECKING:
    import grpc

    from plyground_agents.transport.proxies import Proxy

DEFAULT_PORT = 50051
PLAINTEXT_VARIABLE = "PLYGROUND_PLAINTEXT"
_YES = ("1", "true", "t", "yes", "y", "on")  # The values that the command line takes as true.

_CHANNEL_OPTIONS = [
    ("grpc.max_reconnect_backoff_ms", 2000),
    # Notice a referee that has vanished. The last option is the one that enforces the timeout.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.ping_timeout_ms", 20_000),
]

# The request itself was wrong, so trying again will not help.
_REFUSALS = {
    "ALREADY_EXISTS",
    "FAILED_PRECONDITION",
    "INVALID_ARGUMENT",
    "NOT_FOUND",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "UNAUTHENTICATED",
    "UNIMPLEMENTED",
}

# What gRPC's account of a failure may hold, and the cause that it shows. The first match counts.
_CAUSES = {
    "CERTIFICATE_VERIFY_FAILED": "Its certificate is not trusted. Name its issuer with --tls-ca.",
    "Hostname Verification": "Its certificate is for another host name.",
    "WRONG_VERSION_NUMBER": "It does not use TLS.",
    r"lookup failed for (\S+):\d+ os_error: (.+?) syscall": r"The name \1 was not found: \2.",
    "proxy returned response code 407": "The proxy needs a valid USER:PASSWORD@ in its URL.",
    r"proxy returned response code (\d+)": r"The proxy answered with HTTP status \1.",
    "Connection refused": "The connection was refused.",
    "Expected SETTINGS frame|missing selected ALPN": (
        "What listens there does not speak gRPC. Check the port: the referee's is not that of its "
        f"web pages, and is {DEFAULT_PORT} by default."
    ),
    "Deadline Exceeded|timed out": "The wait for an answer timed out.",
}


@dataclass(frozen=True)
class Address:
    """Where a referee is, and how to trust it."""

    server: str  # HOST:PORT
    tls: bool = False
    tls_ca: str | Path | None = None  # A PEM file to trust in place of the public authorities.
    plaintext: bool = False  # Whether secrets may go beyond this machine without TLS.

    @property
    def host_and_port(self) -> tuple[str, int]:
        match = re.fullmatch(r"([\w.-]+|\[[\w:.%]+\])(?::(\d{1,5}))?", self.server.strip())
        if not match or int(match[2] or 0) > 65535:
            raise SpecError(
                f"Write the server as HOST:PORT, like localhost:50051, not {self.server!r}."
            )
        return match[1].lower(), int(match[2] or DEFAULT_PORT)

    @property
    def is_local(self) -> bool:
        host, _ = self.host_and_port
        try:
            return ipaddress.ip_address(host.strip("[]")).is_loopback
        except ValueError:
            return host == "localhost"

    @property
    def uses_tls(self) -> bool:
        return self.tls or self.tls_ca is not None

    @property
    def is_socket(self) -> bool:
        """Whether the server is a Unix socket, as in a container that a referee starts."""
        return self.server.startswith("unix:")

    @property
    def proxy(self) -> "Proxy | None":
        if self.is_socket or self.is_local:
            return None
        from plyground_agents.transport.proxies import proxy_for  # It is slow to import.

        return proxy_for(self.host_and_port[0], uses_tls=self.uses_tls)

    @property
    def allows_plaintext(self) -> bool:
        return self.plaintext or os.environ.get(PLAINTEXT_VARIABLE, "").strip().lower() in _YES

    @property
    def may_carry_secrets(self) -> bool:
        return self.uses_tls or self.allows_plaintext or self.is_socket or self.is_local

    def check_private(self) -> None:
        """Refuse an unprotected connection. Call this before sending a token or a join code."""
        if not self.may_carry_secrets:
            raise SpecError(
                f"A secret would cross the network to {self.server} in the clear. Add --tls or "
                "--tls-ca FILE; or on a network that you trust, --plaintext or "
                f"{PLAINTEXT_VARIABLE}=1. In Python, give `connect` tls, tls_ca or plaintext."
            )

    @contextlib.contextmanager
    def calling(self) -> Iterator["grpc.Channel"]:
        """Open a channel, and turn a failed call on it into a `RefereeError`."""
        import grpc

        with self.open_channel() as channel:
            try:
                yield channel
            except grpc.RpcError as error:
                raise RefereeError(self, error) from None

    def open_channel(self) -> "grpc.Channel":
        import grpc  # `import plyground_agents` must not load gRPC.

        target = self.server if self.is_socket else "{}:{}".format(*self.host_and_port)
        proxy = self.proxy
        route = proxy.channel_options() if proxy else [("grpc.enable_http_proxy", 0)]
        options = [*_CHANNEL_OPTIONS, *route]
        if not self.uses_tls:
            return grpc.insecure_channel(target, options)
        roots = read_pem(Path(self.tls_ca), "CERTIFICATE") if self.tls_ca else None
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(roots), options)


class RefereeError(PlygroundError):
    """A referee refused a call, or could not be reached."""

    def __init__(self, address: Address, error: "grpc.RpcError") -> None:
        self.status = error.code().name
        self.refused = self.status in _REFUSALS
        message = error.details() or error.code().name
        if error.code().name in ("UNAVAILABLE", "DEADLINE_EXCEEDED"):
            cause, route = _cause(address, message), _route(address)
            message = f"No referee answers at {address.server}. {cause} {route}".strip()
        if error.code().name == "UNIMPLEMENTED":
            message = (
                f"The server at {address.server} does not support this request. If it is an older "
                "Plyground, upgrade it."
            )
        super().__init__(message)


class UnknownToken(RefereeError):
    """The referee that now answers could not prove that it knows an agent's token."""

    def __init__(self, address: Address) -> None:
        self.status, self.refused = "UNAUTHENTICATED", True
        Exception.__init__(
            self,
            f"The referee at {address.server} does not know this agent's token: it has another "
            "database, or its admin replaced the token. Start the agent again to register.",
        )


def _cause(address: Address, details: str) -> str:
    for pattern, cause in _CAUSES.items():
        if found := re.search(pattern, details):
            return found.expand(cause)
    if not address.uses_tls and re.search("failed to connect.*(Socket closed|reset by)", details):
        return "It closed the connection. If it uses TLS, add --tls or --tls-ca."
    return f"gRPC says: {details.rpartition('error: ')[2].rstrip('.')}."


def _route(address: Address) -> str:
    """Say whether a proxy was used, if the user may have expected otherwise."""
    if proxy := address.proxy:
        host = address.host_and_port[0].strip("[]")
        return f"It was tried through the proxy {proxy.server}. To avoid that, set no_proxy={host}."
    has_proxy = any(name.lower() in ("https_proxy", "http_proxy") for name in os.environ)
    if has_proxy and not (address.is_socket or address.is_local):
        return "It was tried without a proxy."
    return ""


def read_pem(path: Path, kind: str) -> bytes:
    from plyground_common.text_files import read_text  # Every agent imports this module.

    text = read_text(path)
    if f"{kind}-----" not in text:
        raise SpecError(f"{path} holds no {kind.lower()} in PEM form.")
    return text.encode()


def bearer(token: str) -> tuple[tuple[str, str]]:
    """Return the gRPC metadata that presents a token."""
    if not (token.isascii() and token.isprintable()):
        raise SpecError("A token is one line of printable ASCII characters.")
    return (("authorization", f"Bearer {token}"),)
