"""The addresses that the pages tell a visitor to use, as seen from that visitor's machine."""

import shlex
from typing import NamedTuple
from urllib.parse import quote

from fastapi import Request

from plyground_agents.transport.wire import Address


class RefereeAddress(NamedTuple):
    address: str  # HOST:PORT
    uses_tls: bool

    @property
    def needs_plaintext(self) -> bool:
        return not self.uses_tls and not Address(self.address).is_local

    @property
    def options(self) -> str:
        """The options with which a command reaches the referee."""
        security = " --tls" if self.uses_tls else " --plaintext" if self.needs_plaintext else ""
        return f"--server {shlex.quote(self.address)}{security}"


def referee_address(request: Request) -> RefereeAddress:
    config = request.app.state.backend.config
    host = request.url.hostname or "localhost"
    if ":" in host:
        host = f"[{host}]"
    uses_tls = request.url.scheme == "https"  # By this server, or by a proxy on this machine.
    return RefereeAddress(config.advertised or f"{host}:{config.referee.port}", uses_tls)


def secret_link(request: Request, page: str, secret: str) -> str:
    """The secret is in the fragment, which a browser sends to no server, proxy or log."""
    return f"{request.base_url}{page}#{quote(secret, safe='')}"
