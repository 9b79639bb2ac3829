"""The JSON API. A docstring here is the route's description in the OpenAPI document."""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import Field

from plyground_common.errors import NotFound, Refusal
from plyground_web import limits, results, schemas
from plyground_web.parameters import Id, PageNumber, Wanted
from plyground_web.results import Paging
from plyground_web.schemas import Page
from plyground_web.site import MOVES_SECONDS, TheSite

router = APIRouter(prefix="/api")
for_pages = APIRouter(prefix="/api", include_in_schema=False)  # These may change with the pages.


async def _paging(
    page: PageNumber = 1, size: Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)] = 100
) -> Paging:
    return Paging(page, size)


async def _watching(site: TheSite) -> AsyncIterator[None]:
    async with site.watchers.holding():
        yield


async def _leaves(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


Paged = Annotated[Paging, Depends(_paging)]
_WATCHING = [Depends(_watching)]
_RENEW = ServerSentEvent(event="renew", data="")  # Ends a stream, and has the page open another.


@router.get("/tournaments")
async def tournaments(site: TheSite, paging: Paged) -> Page[schemas.Tournament]:
    """Every tournament, the latest first."""
    return await site.read(results.all_tournaments, paging, site.only)


@router.get("/tournaments/{id}")
async def tournament(site: TheSite, id: Id) -> schemas.Tournament:
    """One tournament and its progress."""
    return await site.read(results.tournament, id)


@router.get("/tournaments/{id}/leaderboard")
async def leaderboard(site: TheSite, id: Id, paging: Paged) -> schemas.Leaderboard:
    """Agents by Elo. While matches are played, it may be a second or so behind them."""
    return await site.read(results.leaderboard, id, paging)


@router.get("/tournaments/{id}/cross-table")
async def cross_table(
    site: TheSite,
    id: Id,
    row: PageNumber = 1,
    column: PageNumber = 1,
    size: Annotated[int, Query(ge=1, le=100)] = 100,
) -> schemas.CrossTable:
    """Each agent's record against each other, paged in both directions."""
    return await site.read(results.cross_table, id, Paging(row, size), Paging(column, size))


@router.get("/tournaments/{id}/history")
async def history(
    site: TheSite,
    id: Id,
    version_id: Annotated[list[Annotated[int, Field(ge=1, lt=2**31)]], Query(max_length=100)],
) -> list[schemas.Trend]:
    """The Elo of the versions with these ids, round by round."""
    return await site.read(results.history, id, version_id)


@router.get("/tournaments/{id}/versions/{version_id}")
async def version(site: TheSite, id: Id, version_id: Id) -> schemas.AgentReport:
    """An agent's record by opponent, forfeits, time use and versions."""
    return await site.read(results.agent_report, id, version_id, site.only)


@router.get("/tournaments/{id}/matches")
async def matches(
    site: TheSite, id: Id, wanted: Wanted, paging: Paged
) -> Page[schemas.MatchSummary]:
    """Finished matches, the latest first."""
    return await site.read(results.matches, id, wanted, paging)


@router.get("/live")
async def live_matches(site: TheSite, paging: Paged) -> Page[schemas.LiveMatch]:
    """Matches in play: the 100 that began first."""
    return paging.cut((await site.news()).live)


@router.get("/matches/{id}")
async def match(site: TheSite, id: Id) -> schemas.Replay:
    """A match, finished or in play, with the position after each move."""
    return await site.match(id)


@router.get("/matches/{id}/review")
async def review(request: Request, site: TheSite, id: Id) -> schemas.Review:
    """The grade of each move of a finished match. It may take many seconds."""
    reviewing = asyncio.ensure_future(site.review(id))
    leaving = asyncio.ensure_future(_leaves(request))
    await asyncio.wait([reviewing, leaving], return_when=asyncio.FIRST_COMPLETED)
    leaving.cancel()
    if reviewing.cancel():  # A visitor who has moved on must not hold up the others' reviews.
        raise Refusal("The request was given up.")
    return reviewing.result()


@for_pages.get("/matches/{id}/events", response_class=EventSourceResponse, dependencies=_WATCHING)
async def match_events(site: TheSite, id: Id) -> AsyncIterable[ServerSentEvent]:
    """The match whenever it changes, until it is over. If it is void, the event is `gone`."""
    sent, ends = None, time.monotonic() + limits.WATCH_SECONDS
    while not site.is_closed and time.monotonic() < ends:
        try:
            match = await site.match(id)
        except NotFound as error:
            yield ServerSentEvent(event="gone", data=str(error))
            return
        if (match.plies, match.result) != sent:
            sent = (match.plies, match.result)
            yield ServerSentEvent(data=match)
        if match.result:
            return
        await asyncio.sleep(MOVES_SECONDS)
    if not site.is_closed:
        yield _RENEW


@for_pages.get("/events", response_class=EventSourceResponse, dependencies=_WATCHING)
async def events(site: TheSite) -> AsyncIterable[ServerSentEvent]:
    """A stamp at once, and another whenever results have changed: at most one a second."""
    sent, ends = None, time.monotonic() + limits.WATCH_SECONDS
    while not site.is_closed and time.monotonic() < ends:
        stamp = (await site.news()).stamp
        if stamp != sent:
            sent = stamp
            yield ServerSentEvent(data=stamp)
        await asyncio.sleep(MOVES_SECONDS)
    if not site.is_closed:
        yield _RENEW


@for_pages.get("/explore")
async def explore(site: TheSite, asked: Annotated[schemas.Search, Query()]) -> schemas.Exploration:
    """A small search, drawn step by step."""
    return await site.explore(asked)


@for_pages.post("/play", status_code=201)
async def challenge(site: TheSite, challenge: schemas.Challenge) -> schemas.Exhibition:
    """Starts a person's unrated match against a built-in agent."""
    return site.exhibitions.start(challenge)


@for_pages.get("/play/{key}")
async def exhibition(site: TheSite, key: str) -> schemas.Exhibition:
    """Where a person's match stands."""
    return site.exhibitions.describe(key)


@for_pages.post("/play/{key}/move")
async def move(site: TheSite, key: str, choice: schemas.Choice) -> schemas.Exhibition:
    """Makes the person's move. One that is not legal is refused, and loses nothing."""
    return site.exhibitions.move(key, choice)


@for_pages.post("/play/{key}/reply")
async def reply(site: TheSite, key: str) -> schemas.Exhibition:
    """Has the agent make one move, if it is its turn."""
    return await site.exhibitions.let_agent_move(key)


@for_pages.post("/play/{key}/resign")
async def resign(site: TheSite, key: str) -> schemas.Exhibition:
    """Gives up the person's match."""
    return site.exhibitions.resign(key)
