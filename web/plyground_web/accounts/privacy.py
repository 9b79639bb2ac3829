"""On a private server, asks for a sign-in on every path that is not listed here."""

from fastapi import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from plyground_web.accounts.visitors import accounts_of
from plyground_web.errors import EXPECTED_ERRORS, error_response

_OPEN_PATHS = {
    *("/sign-in", "/api/sign-in", "/api/sign-in/check", "/api/sign-out"),
    *("/join", "/api/join", "/api/teams"),
}


class PrivacyMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, request = self._app, Request(scope)
        if scope["path"] not in _OPEN_PATHS and not scope["path"].startswith("/static/"):
            accounts = await accounts_of(request)
            try:
                await accounts.identify(request)
            except EXPECTED_ERRORS as error:
                app = await error_response(request, error)
        await app(scope, receive, send)
