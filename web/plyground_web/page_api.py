"""The JSON routes that only the pages' scripts use. They are not public, and may change."""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator

from fastapi import APIRouter, Depends, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic_core import to_json

from plyground_app.browsing.human_matches import PlayState
from plyground_app.browsing.limits import SECONDS_BETWEEN_MATCH_UPDATES
from plyground_app.browsing.results import ResultsReader
from plyground_app.browsing.reviews import DrawnReview
from plyground_app.browsing.searches import Exploration
from plyground_common.errors import NotFound
from plyground_web import limits
from plyground_web.api import review_for_visitor
from plyground_web.parameters import BackendParam, Challenge, HumanMove, Id, SearchParam

router = APIRouter(prefix="/api", include_in_schema=False)


async def _count_watcher(request: Request) -> AsyncIterator[None]:
    async with request.app.state.watchers.holding():
        yield


_COUNTED = [Depends(_count_watcher)]
_LOST = "The referee no longer has this match, as after a restart. It does not count."
_RENEW = ServerSentEvent(event="renew", data="")  # Ends a stream, and has the page open another.


@router.get("/matches/{id}/events", response_class=EventSourceResponse, dependencies=_COUNTED)
async def match_events(backend: BackendParam, id: Id) -> AsyncIterable[ServerSentEvent]:
    """Send the match whenever it changes, until it is over. A void or lost one sends `gone`."""
    last_sent, deadline = None, time.monotonic() + limits.WATCH_SECONDS
    while not backend.is_closed and time.monotonic() < deadline:
        try:
            match = await backend.match(id)
        except NotFound:
            why = await backend.read(ResultsReader.why_void, id)
            if why or not await backend.is_referee_silent():  # If it is, the page will ask again.
                yield ServerSentEvent(event="gone", data=why or _LOST)
            return
        if (match.plies, match.result) != last_sent:
            last_sent = (match.plies, match.result)
            yield ServerSentEvent(raw_data=to_json(match).decode())
        if match.result:
            return
        await asyncio.sleep(SECONDS_BETWEEN_MATCH_UPDATES)
    if not backend.is_closed:
        yield _RENEW


@router.get("/matches/{id}/drawn-review")
async def review(
    request: Request, backend: BackendParam, id: Id, deeper: bool = False
) -> DrawnReview:
    return await review_for_visitor(request, backend, id, deeper)


@router.get("/matches/{id}/drawn-review/ahead")
async def reviews_ahead(backend: BackendParam, id: Id, deeper: bool = False) -> int:
    return backend.reviews.ahead_of(id, deeper)


@router.get("/events", response_class=EventSourceResponse, dependencies=_COUNTED)
async def events(request: Request, backend: BackendParam) -> AsyncIterable[ServerSentEvent]:
    """Send the results' fingerprint at once, and again when it has changed."""
    last_sent, next_at, deadline = None, 0.0, time.monotonic() + limits.WATCH_SECONDS
    while not backend.is_closed and (now := time.monotonic()) < deadline:
        if now >= next_at and (fingerprint := (await backend.status()).fingerprint) != last_sent:
            last_sent = fingerprint
            yield ServerSentEvent(data=fingerprint)
            pause = request.app.state.watchers.count() / limits.REFRESHES_PER_SECOND
            next_at = now + min(pause, limits.LONGEST_SECONDS_BETWEEN_REFRESHES)
        await asyncio.sleep(SECONDS_BETWEEN_MATCH_UPDATES)
    if not backend.is_closed:
        yield _RENEW


@router.get("/explore")
async def explore(backend: BackendParam, form: SearchParam) -> Exploration:
    return await backend.explore(form)


@router.post("/play", status_code=201)
async def start_match(backend: BackendParam, body: Challenge) -> PlayState:
    return backend.human_matches.start(body.game, body.opponent, body.time, body.seat)


@router.get("/play/{key}")
async def play_state(backend: BackendParam, key: str) -> PlayState:
    return backend.human_matches.state(key)


@router.post("/play/{key}/move")
async def move(backend: BackendParam, key: str, body: HumanMove) -> PlayState:
    return backend.human_matches.move(key, body.ply, body.move)


@router.post("/play/{key}/reply")
async def reply(backend: BackendParam, key: str) -> PlayState:
    return await backend.human_matches.let_agent_move(key)


@router.post("/play/{key}/resign")
async def resign(backend: BackendParam, key: str) -> PlayState:
    return backend.human_matches.resign(key)
