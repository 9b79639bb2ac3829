"""The addresses that the pages tell a visitor to use, as seen from that visitor's machine."""

import shlex
from typing import NamedTuple
from urllib.parse import quote

from fastapi import Request

from plyground_agents.transport.wire import Address


class RefereeAddress(NamedTuple):
    address: str  # HOST:PORT
    uses_tls: bool
    is_forwarded: bool

    @property
    def needs_plaintext(self) -> bool:
        return not self.uses_tls and not Address(self.address).is_local

    @property
    def options(self) -> str:
        """The options with which a command reaches the referee."""
        security = " --tls" if self.uses_tls else " --plaintext" if self.needs_plaintext else ""
        return f"--server {shlex.quote(self.address)}{security}"

    @property
    def needs_admin_token(self) -> bool:
        """A command sends the admin's own token unasked only to a referee on the same machine."""
        return self.is_forwarded or not Address(self.address).is_local

    @property
    def admin_options(self) -> str:
        return self.options + (" --admin-token-file FILE" if self.needs_admin_token else "")


def referee_address(request: Request) -> RefereeAddress | None:
    """Return None if this server has no referee that a visitor's commands can reach."""
    config = request.app.state.backend.config
    if not config.referee or config.referee.port is None:
        return None
    host = request.url.hostname or "localhost"
    if ":" in host:
        host = f"[{host}]"
    uses_tls = request.url.scheme == "https"  # By this server, or by a proxy on this machine.
    address = config.advertised or f"{host}:{config.referee.port}"
    return RefereeAddress(address, uses_tls, is_forwarded=bool(config.advertised))


def secret_link(request: Request, page: str, secret: str) -> str:
    """The secret is in the fragment, which a browser sends to no server, proxy or log."""
    return f"{request.base_url}{page}#{quote(secret, safe='')}"
