"""Builds the FastAPI application, and turns errors into responses."""

from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.gzip import GZipMiddleware

from plyground_app.browsing.backend import Backend
from plyground_common.errors import HostError, NotFound, OverLimit, Refusal, WrongState
from plyground_server.limits import AtOnce
from plyground_web import api, limits, page_api, pages
from plyground_web.rendering import STATIC, Renderer
from plyground_web.security import SecurityMiddleware

_STATUSES = {NotFound: 404, WrongState: 409, OverLimit: 429}


def make_app(backend: Backend, renderer: Renderer | None = None) -> FastAPI:
    app = FastAPI(
        title="Plyground",
        summary='The results that the pages show. An error is {"detail": MESSAGE}.',
        version=version("plyground"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's viewers load their scripts from elsewhere.
        redoc_url=None,
    )
    app.state.backend = backend
    app.state.renderer = renderer or Renderer(backend)
    app.state.watchers = AtOnce(limits.WATCHERS, "watchers")
    app.include_router(api.router)
    app.include_router(page_api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (Refusal, HostError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _error_response)
    app.add_middleware(GZipMiddleware, compresslevel=3)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=limits.BODY_BYTES)
    app.add_middleware(SecurityMiddleware, config=backend.config)
    return app


async def _error_response(request: Request, error: Exception) -> Response:
    status, message = _STATUSES.get(type(error), 400), str(error)  # type: ignore[arg-type]
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        field = next(part for part in reversed(problem["loc"]) if isinstance(part, str))
        status, message = 422, f"{field}: {problem['msg']}."
    elif isinstance(error, HTTPException):
        status = error.status_code
        message = "There is no such page." if status == 404 else error.detail
    elif isinstance(error, HostError):  # Its own message may name a path on this machine.
        status, message = 503, "The server could not answer. Try again."
    message = message.encode(errors="replace").decode()  # It may quote a lone surrogate.
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": message}, status)
    page = request.app.state.renderer.render("error", message=message, status=status)
    return HTMLResponse(page, status)
