"""Writes tournaments as static pages, for `export --site`."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from plyground_app.browsing.backend import snapshot_backend
from plyground_app.browsing.results import ResultsReader
from plyground_app.display import say
from plyground_app.reading.database_source import DatabaseSource
from plyground_app.reading.sources import Source
from plyground_common.wording import count
from plyground_web.static_copy import write_site


def export_site(source: Source, ids: Sequence[int], folder: Path, with_reviews: bool) -> None:
    assert isinstance(source, DatabaseSource)
    written = asyncio.run(write_site(snapshot_backend(source, ids), folder, with_reviews))
    what = count(len(ids), "tournament") if len(ids) > 1 else f"tournament {ids[0]}"
    index = folder / "index.html"
    say(f"Wrote {what} in {count(written, 'file')}. Open {index}, or publish the folder.")
    if ResultsReader(source.session, ids).shows_pseudonyms():
        say("The site uses pseudonyms. `plyground report` lists them; --no-pseudonyms shows ids.")
