"""Chooses the HTTP proxy through which to reach a referee, from the environment.

Left to itself, gRPC would use a proxy even for loopback, and would ignore upper-case variables.
"""

import base64
import contextlib
import ipaddress
import urllib.request
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from plyground_common.errors import SpecError


class Proxy(NamedTuple):
    url: str  # It may hold a password, so it is never shown.
    server: str  # HOST:PORT

    def channel_options(self) -> list[tuple[str, str]]:
        options = [("grpc.http_proxy", f"http://{self.server}")]
        parts = urlsplit(self.url)
        if parts.username:  # In a URL, gRPC cannot read a name or a password that holds an @.
            login = unquote(f"{parts.username}:{parts.password or ''}")
            encoded = base64.b64encode(login.encode()).decode()
            options.append(("grpc.http_connect_headers", f"Proxy-Authorization:Basic {encoded}"))
        return options


def proxy_for(host: str, *, uses_tls: bool) -> Proxy | None:
    """Return the proxy for a host that is not on loopback, or None to connect directly.

    A connection without TLS is for a private network, and a proxy could read its tokens. So only
    `grpc_proxy` applies to it, and not the variables that are set for all programs.
    """
    if "." not in host and ":" not in host:  # A local name, such as a service's under compose.
        return None
    variables = urllib.request.getproxies_environment()
    if _is_exempt(host.strip("[]"), variables.get("no_grpc") or variables.get("no", "")):
        return None
    if "grpc" in variables:
        if proxy := _parse(variables["grpc"]):
            return proxy
        raise SpecError("Write grpc_proxy as http://HOST:PORT. gRPC can use no other kind.")
    return _parse(variables.get("https") or variables.get("http", "")) if uses_tls else None


def _is_exempt(host: str, exemptions: str) -> bool:
    for entry in exemptions.lower().replace(",", " ").split():
        if entry == "*" or f".{host}".endswith("." + entry.lstrip("*.")):
            return True
        with contextlib.suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False):
                return True
    return False


def _parse(text: str) -> Proxy | None:
    """Return None for a proxy that gRPC cannot use, such as a SOCKS one."""
    url = text if "://" in text else f"http://{text}"
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme == "http" and parts.hostname:
            host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
            return Proxy(url, f"{host}:{parts.port or 80}")
    return None
