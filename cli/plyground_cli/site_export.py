"""Writes tournaments as pages that any host can serve."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from plyground_app.display import say
from plyground_app.events import status
from plyground_app.reading.sources import DatabaseSource, Source
from plyground_common.wording import count
from plyground_server.store import tournaments
from plyground_web.static_copy import write_site


def export_site(source: Source, ids: Sequence[int], folder: Path, with_reviews: bool) -> None:
    assert isinstance(source, DatabaseSource)
    written = 0

    async def write() -> None:
        nonlocal written
        async for _ in write_site(source.session, ids, folder, with_reviews):
            written += 1
            refresh()

    with status(lambda: f"Writing the site: {count(written, 'file')} so far.") as refresh:
        asyncio.run(write())
    what = count(len(ids), "tournament") if ids[1:] else f"tournament {ids[0]}"
    say(
        f"Wrote {what} in {count(written, 'file')}. Open {folder / 'index.html'}, or publish the "
        "folder."
    )
    if any(entry.has_pseudonym for entry in tournaments.entries(source.session, *ids)):
        say("It uses pseudonyms. `plyground report` has the key, and --no-pseudonyms shows ids.")
