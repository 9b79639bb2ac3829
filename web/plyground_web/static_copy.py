"""Writes the pages of results as files, by following every link from the home page."""

import contextlib
import re
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Message

from plyground_app.browsing.backend import Backend
from plyground_app.events import status
from plyground_common.errors import HostError
from plyground_common.wording import count
from plyground_web.app import make_app
from plyground_web.rendering import STATIC, Renderer
from plyground_web.site_folder import SiteFolder

_IMPORT = re.compile(r'^import .* from "\./([\w.]+)";\n', re.MULTILINE)


class _FileRenderer(Renderer):
    """Links to files instead of URLs, and records each file that a page links to."""

    is_static = True

    def __init__(self, backend: Backend, embeds_reviews: bool) -> None:
        self.copied_at = datetime.now(UTC)
        super().__init__(backend)
        self.embeds_reviews = embeds_reviews
        self.url_by_file = {"index.html": "/"}
        self.unwritten = ["index.html"]

    def link(self, *segments: object, **query: object) -> str:
        """Return a file's name. All pages share one folder, so a site works under any path."""
        url = super().link(*segments, **query)
        name = url.removeprefix("/")
        if not name.startswith("static/"):
            name = (re.sub(r"\W", "-", name) or "index") + ".html"
        if name not in self.url_by_file:
            self.url_by_file[name] = url
            self.unwritten.append(name)
        return name


async def write_site(backend: Backend, folder: Path, embeds_reviews: bool) -> int:
    """Write the site, close the backend, and return the number of files."""
    files = SiteFolder(folder)
    renderer = _FileRenderer(backend, embeds_reviews)
    app, written = make_app(backend, renderer), 0
    with (
        contextlib.closing(backend),
        status(lambda: f"Writing the site: {count(written, 'file')} so far.") as refresh,
    ):
        while renderer.unwritten:
            name = renderer.unwritten.pop()
            if name.endswith(".js"):
                source = _bundled(Path(name).name, set())
                # The block keeps apart the names of the scripts on one page.
                files.write(name, f'"use strict";\n{{\n{source}}}\n'.encode())
            else:
                files.write(name, await _get(app, renderer.url_by_file[name]))
            written += 1
            refresh()
    files.keep_only(renderer.url_by_file.keys())
    return written


def _bundled(module: str, seen: set[str]) -> str:
    """Inline a script's imports, since a browser loads no modules for a page opened from disk."""
    if module in seen:
        return ""
    seen.add(module)
    source = re.sub(r"(?m)^export ", "", (STATIC / module).read_text(encoding="utf-8"))
    return _IMPORT.sub(lambda found: _bundled(found[1], seen), source)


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
