"""Renders the templates, with every value escaped."""

import re
import shlex
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from async_lru import alru_cache
from pydantic_core import to_jsonable_python
from starlette.requests import Request

from plyground_app.browsing.backend import Backend
from plyground_app.browsing.paging import Paging
from plyground_app.browsing.results import MatchFilter, ResultsReader
from plyground_app.browsing.stages import name_of_round
from plyground_common.times import written_time
from plyground_common.wording import brief, count, megabytes, ordinal, printable, size_in_words
from plyground_server.identity import LOCAL_PREFIX
from plyground_server.limits import ROUNDS
from plyground_server.results.brackets import NOTES
from plyground_server.results.matches import SEAT_NAMES
from plyground_server.schedule.bracket import TIE_BREAKS
from plyground_server.schedule.swiss_table import bye_points
from plyground_web import scales
from plyground_web.addresses import referee_address
from plyground_web.security import CONTENT_SECURITY_POLICY

STATIC = Path(__file__).with_name("static")

Context = dict[str, Any]

_USUAL_LABEL = re.compile(rf"(^|@){LOCAL_PREFIX}([0-9a-f]{{10}})(.*?)\+sandbox")
_QUERY_DEFAULTS = {"page": 1, "row": 1, "column": 1}


class Renderer:
    is_static = False  # Whether the pages are files, with no server behind them.
    copied_at: datetime | None = None  # When those files were made.
    embeds_reviews = False  # Whether a match's page comes with its review.

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._cached_page = alru_cache(64, key=lambda key, render: key)(self._read_and_render)
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader("plyground_web"),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters.update(
            brief=brief,
            duration=_duration,
            long_duration=_long_duration,
            megabytes=megabytes,
            ordinal=ordinal,
            points=_points,
            utility=_utility,
            printable=printable,
            short=_short,
            size=size_in_words,
            time=written_time,
        )
        referee = backend.config.referee
        self._templates.globals.update(
            bye_points=bye_points,
            as_json=_as_json,
            link=self.link,
            count=count,
            quote=shlex.quote,
            scales=scales,
            name_of_round=name_of_round,
            most_rounds=ROUNDS,
            tie_breaks=TIE_BREAKS,
            tie_notes=NOTES,
            seat_names=list(SEAT_NAMES.values()),
            policy=CONTENT_SECURITY_POLICY,
            is_static=self.is_static,
            copied_at=self.copied_at,
            has_referee=bool(referee),
            takes_agents=bool(referee and referee.port),
            has_sign_in=backend.config.has_sign_in,
            has_roster=bool(referee and referee.has_roster),
            is_private=bool(referee and referee.is_private),
            needs_join_code=bool(referee and referee.needs_join_code),
            takes_uploads=bool(referee and referee.takes_uploads),
        )

    def render(self, template: str, **context: Any) -> str:
        return self._templates.get_template(f"{template}.html").render(context)

    async def results_page(
        self,
        request: Request,
        template: str,
        read: Callable[[ResultsReader], Context],
        tournament: int = 0,
    ) -> str:
        """Render a page once for each change to the results, however many visitors ask for it."""
        status = await self._backend.status()
        server = referee_address(request)  # It depends on the host name that the visitor used.

        def render(reader: ResultsReader) -> str:
            absent_ids = status.absent_ids(tournament)
            shown = reader.shown_tournament(tournament, absent_ids) if tournament else None
            # A challenge is unrated, so its only page is the list of its matches.
            is_challenge = shown and reader.is_challenge(tournament)
            return self.render(
                "unrated" if is_challenge else template,
                tournament=shown,
                stage_names=reader.stage_names(shown) if shown else [],
                live=[live.match for live in status.live if live.match.tournament == tournament],
                status=status,
                server=server,
                fingerprint=status.fingerprint,
                **(_challenge_matches(reader, tournament) if is_challenge else read(reader)),
            )

        url = request.url
        key = (template, tournament, url.path, url.query, server, status.fingerprint)
        return await self._cached_page(key, render)

    async def _read_and_render(self, key: object, render: Callable[[ResultsReader], str]) -> str:
        return await self._backend.read(render)

    def link(self, *segments: object, **query: object) -> str:
        """Return a page's canonical URL, whose query is sorted and leaves out defaults."""
        path = "/" + "/".join(map(str, segments))
        given = sorted((k, v) for k, v in query.items() if v and v != _QUERY_DEFAULTS.get(k))
        return f"{path}?{urlencode(given)}" if given else path


def renderer_of(request: Request) -> Renderer:
    renderer: Renderer = request.app.state.renderer
    return renderer


def _challenge_matches(reader: ResultsReader, id: int) -> Context:
    return {"matches": reader.matches(id, MatchFilter(), Paging(1, len(SEAT_NAMES)))}


def _as_json(value: object) -> object:
    """The data for a page's script. An SVG is left out, since the page has it as markup."""
    return to_jsonable_python(value, exclude={"svg"}, exclude_none=True)


def _short(text: str) -> str:
    """Leave out of a label, or of NAME@LABEL, the parts that all uploads have."""
    return _USUAL_LABEL.sub(r"\1\2\3", text)


def _utility(value: float | None) -> str:
    return "–" if value is None else f"{value:z,.2f}"


def _points(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def _long_duration(seconds: float) -> str:
    for unit, length in (("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{_points(seconds / length)} {unit}"
    return f"{seconds:g} s"


def _duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"
