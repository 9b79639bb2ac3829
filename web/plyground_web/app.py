"""Builds the FastAPI application."""

import mimetypes
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.gzip import DEFAULT_EXCLUDED_CONTENT_TYPES, GZipMiddleware

from plyground_app.browsing.backend import Backend
from plyground_app.hosting.pages_config import RefereeInfo
from plyground_server.limits import AtOnce
from plyground_web import api, explore_page, guides, limits, page_api, pages
from plyground_web.accounts import admin_routes, sign_in_routes, team_routes
from plyground_web.accounts.privacy import PrivacyMiddleware
from plyground_web.accounts.visitors import Accounts
from plyground_web.errors import EXPECTED_ERRORS, error_response
from plyground_web.rendering import STATIC, Renderer
from plyground_web.security import SecurityMiddleware

_NOT_COMPRESSED = (*DEFAULT_EXCLUDED_CONTENT_TYPES, "application/octet-stream")  # Downloads.
_STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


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
    app.include_router(explore_page.router)
    app.include_router(guides.router)
    # Windows' registry may give a wrong type, for which a browser would refuse the file.
    for suffix, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in EXPECTED_ERRORS:
        app.add_exception_handler(kind, error_response)
    app.add_middleware(GZipMiddleware, compresslevel=3, exclude_content_types=_NOT_COMPRESSED)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=limits.BODY_BYTES)
    if backend.config.referee and backend.config.has_sign_in:
        _add_accounts(app, backend.config.referee)
    app.add_middleware(SecurityMiddleware, config=backend.config)
    return app


def _add_accounts(app: FastAPI, referee: RefereeInfo) -> None:
    app.state.accounts = Accounts(referee)
    for module in (sign_in_routes, team_routes, admin_routes):
        app.include_router(module.router, include_in_schema=False)
    if referee.is_private:
        app.add_middleware(PrivacyMiddleware)
