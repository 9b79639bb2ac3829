"""The public JSON API. A route's docstring is its description in the OpenAPI document."""

import asyncio
from dataclasses import fields, make_dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import with_config

from plyground_app.analysis.grading import Review
from plyground_app.browsing.agent_reports import AgentReport
from plyground_app.browsing.backend import Backend
from plyground_app.browsing.paging import Page, Paging
from plyground_app.browsing.replays import Replay
from plyground_app.browsing.results import CrossTable, Leaderboard, ResultsReader, Trend
from plyground_app.browsing.reviews import DrawnReview
from plyground_app.browsing.stages import NamedTie
from plyground_common.errors import Refusal
from plyground_server.results.matches import Match
from plyground_server.results.tournaments import Tournament
from plyground_web.parameters import (
    BackendParam,
    FilterParam,
    Id,
    PageNumber,
    PagingParam,
    VersionIds,
    WithRetired,
)

router = APIRouter(prefix="/api")

# The docstring under a field becomes its description, in these classes and in their parts.
_MODELS = (AgentReport, CrossTable, Leaderboard, NamedTie, Page, Replay, Review, Tournament, Trend)
for _model in _MODELS:
    with_config(use_attribute_docstrings=True)(_model)

# Like `plyground matches`, a list leaves out each move's details.
_SUMMARY_FIELDS = [(f.name, f.type) for f in fields(Match) if f.name != "move_details"]
MatchSummary: Any = make_dataclass("MatchSummary", [*_SUMMARY_FIELDS, ("plies", int)])


@router.get("/tournaments")
async def tournaments(backend: BackendParam, paging: PagingParam) -> Page[Tournament]:
    """Every tournament, the latest first."""
    return await backend.read(ResultsReader.tournaments, paging)


@router.get("/tournaments/{id}")
async def tournament(backend: BackendParam, id: Id) -> Tournament:
    """One tournament and its progress."""
    return await backend.read(ResultsReader.tournament, id)


@router.get("/tournaments/{id}/leaderboard")
async def leaderboard(
    backend: BackendParam, id: Id, paging: PagingParam, with_retired: WithRetired = False
) -> Leaderboard:
    """The agents in order of place. During play, figures may be about a second behind."""
    return await backend.read(ResultsReader.leaderboard, id, paging, with_retired)


@router.get("/tournaments/{id}/ties")
async def ties(
    backend: BackendParam, id: Id, paging: PagingParam, stage: PageNumber = 1
) -> Page[NamedTie]:
    """The ties of one Swiss round, or of one stage of a knockout from the top of its bracket."""
    return await backend.read(ResultsReader.ties, id, stage, paging)


@router.get("/tournaments/{id}/cross-table")
async def cross_table(
    backend: BackendParam,
    id: Id,
    row: PageNumber = 1,
    column: PageNumber = 1,
    size: Annotated[int, Query(ge=1, le=100)] = 100,
    with_retired: WithRetired = False,
) -> CrossTable:
    """Each agent's record and mean utility against each other, paged in both directions."""
    return await backend.read(
        ResultsReader.cross_table, id, Paging(row, size), Paging(column, size), with_retired
    )


@router.get("/tournaments/{id}/history")
async def history(backend: BackendParam, id: Id, version_id: VersionIds) -> list[Trend]:
    """The Elo of the versions with these ids, round by round."""
    return await backend.read(ResultsReader.history, id, version_id)


@router.get("/tournaments/{id}/versions/{version_id}")
async def version(backend: BackendParam, id: Id, version_id: Id) -> AgentReport:
    """An agent's record by seat and by opponent, forfeits, time use and versions."""
    return await backend.read(ResultsReader.agent_report, id, version_id)


@router.get("/tournaments/{id}/matches")
async def matches(
    backend: BackendParam, id: Id, filters: FilterParam, paging: PagingParam
) -> Page[MatchSummary]:
    """Finished matches, the latest first."""
    page = await backend.read(ResultsReader.matches, id, filters, paging)
    return paging.page_of([_summary(match, len(match.moves)) for match in page.items], page.total)


@router.get("/live")
async def live_matches(backend: BackendParam, paging: PagingParam) -> Page[MatchSummary]:
    """The matches in play, without their moves. At most the 100 that began first are listed."""
    status = await backend.status()
    return paging.select([_summary(live.match, live.plies) for live in status.live])


@router.get("/matches/{id}")
async def match(backend: BackendParam, id: Id) -> Replay:
    """A match, finished or in play, with the position after each move."""
    return await backend.match(id)


@router.get("/matches/{id}/review")
async def review(request: Request, backend: BackendParam, id: Id, deeper: bool = False) -> Review:
    """The grade of each move of a finished match that is `reviewable`. It may take many seconds.

    `deeper` gives the solver longer, for a review that was `out_of_time`.
    """
    return (await review_for_visitor(request, backend, id, deeper)).review


async def review_for_visitor(
    request: Request, backend: Backend, id: int, deeper: bool
) -> DrawnReview:
    reviewing = asyncio.ensure_future(backend.reviews.get(id, deeper))
    disconnecting = asyncio.ensure_future(_wait_for_disconnect(request))
    await asyncio.wait([reviewing, disconnecting], return_when=asyncio.FIRST_COMPLETED)
    disconnecting.cancel()
    if reviewing.cancel():  # A visitor who has left must not hold up other visitors' reviews.
        raise Refusal("The client disconnected.")
    return reviewing.result()


def _summary(match: Match, plies: int) -> MatchSummary:
    return MatchSummary(**{name: getattr(match, name) for name, _ in _SUMMARY_FIELDS}, plies=plies)


async def _wait_for_disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
