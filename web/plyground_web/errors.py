"""Turns an error into a response: JSON for the API, and otherwise a page."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from starlette.exceptions import HTTPException

from plyground_agents.transport.wire import RefereeError
from plyground_common.errors import (
    Denied,
    HostError,
    NotFound,
    OverLimit,
    Refusal,
    Taken,
    Unauthenticated,
    WrongState,
)
from plyground_web.rendering import renderer_of

EXPECTED_ERRORS = (Refusal, RefereeError, HostError, HTTPException, RequestValidationError)

_STATUSES = {
    Unauthenticated.status: 401,
    Denied.status: 403,
    NotFound.status: 404,
    Taken.status: 409,
    WrongState.status: 409,
    OverLimit.status: 429,
}


async def error_response(request: Request, error: Exception) -> Response:
    status, message = _describe(error)
    message = message.encode(errors="replace").decode()  # It may quote a lone surrogate.
    headers = {"www-authenticate": "Bearer"} if status == 401 else None
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": message}, status, headers)
    if status == 401:  # The form stays at the address that was asked for, and then loads it.
        was_signed_in = bool(request.app.state.accounts.sessions.find(request))
        page = renderer_of(request).render("teams/sign_in", reloads=True, has_ended=was_signed_in)
    else:
        page = renderer_of(request).render("error", message=message, status=status)
    return HTMLResponse(page, status, headers)


def describe_invalid_field(problem: Mapping[str, Any]) -> str:
    field = next(part for part in reversed(problem["loc"]) if isinstance(part, str))
    cause = problem["msg"].removeprefix("Value error, ").removesuffix(".")
    return f"{field}: {cause}."


def _describe(error: Exception) -> tuple[int, str]:
    if isinstance(error, RequestValidationError):
        return 422, describe_invalid_field(error.errors()[0])
    if isinstance(error, HTTPException):
        is_missing = error.status_code == 404
        return error.status_code, "There is no such page." if is_missing else error.detail
    if isinstance(error, Refusal | RefereeError) and error.refused:
        return _STATUSES.get(error.status, 400), str(error)
    # The error's own message may name a path or an address on this machine.
    return 503, "The server could not answer. Try again."
