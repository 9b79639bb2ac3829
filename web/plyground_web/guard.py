"""Keeps other sites from using a visitor's browser, and tells browsers what to load."""

import contextlib
import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plyground_app.hosting.pages_config import Config

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'"
)
_HEADERS = {
    "content-security-policy": f"{POLICY}; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, config: Config) -> None:
        self._app = app
        machine = socket.gethostname()
        names = [
            "localhost",
            machine,
            f"{machine}.local",
            config.host,
            config.advertised,
            *config.names,
        ]
        self._names = {_host_in(name) for name in names} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = self._objection(scope.get("method", ""), Headers(scope=scope))
        app = PlainTextResponse(objection, 403) if objection else self._app
        if scope.get("method") == "HEAD":  # The routes know only GET. Uvicorn drops the body.
            scope = {**scope, "method": "GET"}
        await app(scope, receive, send_with_headers)

    def _objection(self, method: str, headers: Headers) -> str:
        # Another site could point a name of its own at this machine, and so pass for us.
        host = _host_in(headers.get("host", ""))
        if host not in self._names and not _is_address(host):
            return f"This server is not known as {host!r}. Its operator can add it with --web-name."
        if method in ("GET", "HEAD"):
            is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
            is_link = headers.get("sec-fetch-dest") == "document"
            return "Other sites may only link to this one." if is_foreign and not is_link else ""
        if "origin" in headers and headers["origin"].partition("://")[2] != headers["host"]:
            return "Only this site's own pages may change anything."
        # A page elsewhere cannot send this type without asking, and we never agree.
        if headers.get("content-type", "").partition(";")[0].strip() != "application/json":
            return "Send the content type application/json."
        return ""


def _host_in(address: str) -> str:
    with contextlib.suppress(ValueError):
        return (urlsplit(f"//{address}").hostname or "").removesuffix(".")
    return ""


def _is_address(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return bool(ipaddress.ip_address(host))
    return False
