"""Keeps a person's token in an encrypted cookie, and ties a CSRF token to that cookie."""

import base64
import hmac
import json
import secrets
from typing import Any, NamedTuple

from cryptography.fernet import Fernet, InvalidToken
from fastapi import Request, Response
from starlette.datastructures import FormData
from wtforms import Form

from plyground_common.errors import Denied
from plyground_web import limits

_CSRF_HEADER = "x-csrf-token"


class Session(NamedTuple):
    token: str
    id: str  # It is new at each sign-in, so an earlier session's CSRF token is of no use.


class Sessions:
    """A browser sends a host's cookies to all of its ports, so a cookie never shows its token."""

    def __init__(self, secret: str) -> None:
        cookie_key = hmac.digest(secret.encode(), b"cookie", "sha256")
        self._cipher = Fernet(base64.urlsafe_b64encode(cookie_key))
        self._csrf_key = hmac.digest(secret.encode(), b"csrf", "sha256")

    def start(self, request: Request, response: Response, token: str) -> None:
        session = Session(token, secrets.token_hex(16))
        value = self._cipher.encrypt(json.dumps(session).encode()).decode()
        response.set_cookie(_cookie_name(request), value, limits.SESSION_SECONDS, **_flags(request))

    def end(self, request: Request, response: Response) -> None:
        response.delete_cookie(_cookie_name(request), **_flags(request))

    def find(self, request: Request) -> Session | None:
        value = request.cookies.get(_cookie_name(request), "")
        try:
            content = self._cipher.decrypt(value.encode(), limits.SESSION_SECONDS)
        except InvalidToken:
            return None
        return Session(*json.loads(content))

    def csrf_token(self, session: Session) -> str:
        return str(self._csrf_form(session).csrf_token.current_token)

    def check_csrf(self, request: Request, session: Session) -> None:
        if not self._csrf_form(session, request.headers.get(_CSRF_HEADER, "")).validate():
            raise Denied("This page is from an earlier sign-in. Reload it, and try again.")

    def _csrf_form(self, session: Session, offered: str = "") -> Any:
        meta = {
            "csrf": True,
            "csrf_secret": self._csrf_key,
            "csrf_context": {"csrf": session.id},
            "csrf_time_limit": None,
        }
        return Form(FormData(csrf_token=offered), meta=meta)


def _cookie_name(request: Request) -> str:
    """Each port has its own name. With the prefix, no other host of the domain can set it."""
    prefix = "__Host-" if request.url.scheme == "https" else ""
    return f"{prefix}plyground-{request.url.port or 'session'}"


def _flags(request: Request) -> dict[str, Any]:
    # Behind a proxy that uvicorn does not trust, only the origin shows that there is TLS.
    is_secure = request.url.scheme == "https" or request.headers.get("origin", "")[:6] == "https:"
    return {"httponly": True, "samesite": "lax", "secure": is_secure}
