"""Refuses cross-site requests and unknown host names, and adds the security headers."""

import contextlib
import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plyground_app.hosting.pages_config import WebConfig

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; "  # A picture becomes a PNG by way of a data: URL.
    "form-action 'self'; base-uri 'none'"
)
_HEADERS = {
    "content-security-policy": f"{CONTENT_SECURITY_POLICY}; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}
# Another site's page needs a CORS preflight to send these types, and none is ever granted.
_CONTENT_TYPES = ("application/json", "application/octet-stream")


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, config: WebConfig) -> None:
        self._app = app
        self._has_sign_in = config.has_sign_in
        machine = socket.gethostname()
        own_names = ["localhost", machine, f"{machine}.local"]
        given_names = [config.host, config.advertised, *config.names]
        self._allowed_hosts = {_host_in(name) for name in own_names + given_names} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        may_be_private = self._has_sign_in and not scope["path"].startswith("/static/")
        caching = {"cache-control": "no-store" if may_be_private else "no-cache"}

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        refusal = self._reason_to_refuse(scope.get("method", ""), Headers(scope=scope))
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        if scope.get("method") == "HEAD":  # The routes know only GET. Uvicorn drops the body.
            scope = {**scope, "method": "GET"}
        await app(scope, receive, send_with_headers)

    def _reason_to_refuse(self, method: str, headers: Headers) -> str:
        # Against DNS rebinding, in which another site points its own name at this machine.
        host = _host_in(headers.get("host", ""))
        if host not in self._allowed_hosts and not _is_ip_address(host):
            return f"This server is not known as {host!r}. Its operator can add it with --web-name."
        if method in ("GET", "HEAD"):
            is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
            is_link = headers.get("sec-fetch-dest") == "document"
            return "Other sites may only link to this one." if is_foreign and not is_link else ""
        if "origin" in headers and headers["origin"].partition("://")[2] != headers["host"]:
            return "Only this site's own pages may change anything."
        if headers.get("content-type", "").partition(";")[0].strip() not in _CONTENT_TYPES:
            return "Send the content type application/json."
        return ""


def _host_in(address: str) -> str:
    with contextlib.suppress(ValueError):
        return (urlsplit(f"//{address}").hostname or "").removesuffix(".")
    return ""


def _is_ip_address(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return bool(ipaddress.ip_address(host))
    return False
