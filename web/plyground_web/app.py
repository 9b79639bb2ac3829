"""Puts the routes together, and turns their errors into responses."""

from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.gzip import GZipMiddleware

from plyground_common.errors import HostError, NotFound, OverLimit, Refusal, WrongState
from plyground_games import SpecError
from plyground_web import api, limits, pages
from plyground_web.guard import Guard
from plyground_web.rendering import STATIC, Renderer
from plyground_web.site import Site

_STATUSES = {NotFound: 404, WrongState: 409, OverLimit: 429}


def make_app(site: Site, renderer: Renderer | None = None) -> FastAPI:
    app = FastAPI(
        title="Plyground",
        summary='What the pages show. An error is {"detail": MESSAGE}.',
        version=version("plyground"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's viewers load their scripts from elsewhere.
        redoc_url=None,
    )
    app.state.site, app.state.renderer = site, renderer or Renderer(site.config)
    app.include_router(api.router)
    app.include_router(api.for_pages)
    app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (Refusal, SpecError, HostError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(GZipMiddleware, compresslevel=3)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=limits.BODY_BYTES)
    app.add_middleware(Guard, config=site.config)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    status, message = _STATUSES.get(type(error), 400), str(error)  # type: ignore[arg-type]
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        where = next(part for part in reversed(problem["loc"]) if isinstance(part, str))
        status, message = 422, f"{where}: {problem['msg']}."
    elif isinstance(error, HTTPException):
        status = error.status_code
        message = "There is no such page." if status == 404 else error.detail
    elif isinstance(error, HostError):  # Its own message may name a path on this machine.
        status, message = 503, "The server could not answer. Try again."
    message = message.encode(errors="replace").decode()
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": message}, status)
    page = request.app.state.renderer.render("error", message=message, status=status)
    return HTMLResponse(page, status)
