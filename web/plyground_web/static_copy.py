"""Writes the pages of results as files, by asking the application for each that a link names."""

import contextlib
import re
from collections.abc import AsyncIterator, Collection
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy.orm import Session
from starlette.types import ASGIApp, Message

from plyground_app.hosting.pages_config import Config
from plyground_common.errors import HostError
from plyground_server.store.pseudonyms import pseudonyms_of
from plyground_web.app import make_app
from plyground_web.rendering import STATIC, Renderer
from plyground_web.site import Site
from plyground_web.site_folder import SiteFolder

_IMPORT = re.compile(r'^import .* from "\./([\w.]+)";\n', re.MULTILINE)


class _FileRenderer(Renderer):
    is_copy = True

    def __init__(self, config: Config, holds_reviews: bool) -> None:
        super().__init__(config)
        self.holds_reviews = holds_reviews
        self.urls = {"index.html": "/"}  # By their files.
        self.unwritten = ["index.html"]

    def link(self, *steps: object, **query: object) -> str:
        """All pages share a folder, so that it can stand under any path."""
        url = super().link(*steps, **query)
        name = (re.sub(r"\W", "-", url[1:]) or "index") + ".html"
        if url.startswith("/static/"):
            name = url[1:]
        if name not in self.urls:
            self.urls[name] = url
            self.unwritten.append(name)
        return name


async def write_site(
    session: Session,
    tournament_ids: Collection[int],
    folder: Path,
    holds_reviews: bool,
) -> AsyncIterator[str]:
    """Yields each file's name once it is written. They show one moment of the database."""
    files = SiteFolder(folder)
    config = Config("", pseudonyms=pseudonyms_of(session))
    site = Site(lambda: contextlib.nullcontext(session), config, tournament_ids)
    renderer = _FileRenderer(config, holds_reviews)
    app = make_app(site, renderer)
    try:
        while renderer.unwritten:
            url = renderer.urls[name := renderer.unwritten.pop()]
            is_script = name.endswith(".js")
            content = (
                _joined(Path(name).name, set()).encode() if is_script else await _get(app, url)
            )
            files.write(name, content)
            yield name
        files.keep_only(renderer.urls.keys())
    finally:
        await site.close()


def _joined(module: str, seen: set[str]) -> str:
    """With its imports in its own text: a browser loads no modules for a page opened from disk."""
    if module in seen:
        return ""
    seen.add(module)
    source = re.sub(r"(?m)^export ", "", (STATIC / module).read_text(encoding="utf-8"))
    return _IMPORT.sub(lambda found: _joined(found[1], seen), source)


async def _get(app: ASGIApp, url: str) -> bytes:
    parts, messages = urlsplit(url), list[Message]()

    async def receive() -> Message:
        return {"type": "http.request"}

    async def send(message: Message) -> None:
        messages.append(message)

    scope = {
        "type": "http",
        "asgi": {"spec_version": "2.4"},
        "method": "GET",
        "path": parts.path,
        "query_string": parts.query.encode(),
        "headers": [(b"host", b"localhost")],
    }
    await app(scope, receive, send)
    if (status := messages[0]["status"]) != 200:
        raise HostError(f"The page {url} could not be made: its status was {status}.")
    return b"".join(message["body"] for message in messages[1:])
