"""The pages that tell a visitor what to run, Connect and API, and the wheel that they install."""

import asyncio
from typing import Annotated

from async_lru import alru_cache
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse

from plyground_app.browsing.api_examples import ExampleIds, read_example_ids
from plyground_app.browsing.connecting import invitation_to
from plyground_app.browsing.results import ResultsReader
from plyground_app.wheel import build_wheel, wheel_name
from plyground_web.addresses import referee_address
from plyground_web.parameters import BackendParam
from plyground_web.rendering import renderer_of

router = APIRouter(default_response_class=HTMLResponse, include_in_schema=False)


@router.get("/connect")
async def connect(
    request: Request, backend: BackendParam, tournament: Annotated[int, Query(ge=0)] = 0
) -> str:
    status = await backend.status()
    unfinished = await backend.read(ResultsReader.unfinished_tournaments)
    open_tournaments = [each for each in unfinished if each.open and status.is_playing(each.id)]
    awaited_game = status.activity.awaited_game if status.activity else ""
    return renderer_of(request).render(
        "connect",
        server=referee_address(request),
        site=request.base_url,
        wheel=wheel_name(),
        status=status,
        awaited_game=awaited_game,
        invitation=invitation_to(tournament, open_tournaments, awaited_game),
    )


@router.get(f"/install/{wheel_name()}")
async def wheel() -> Response:
    return Response(await _wheel_bytes(), media_type="application/octet-stream")


@alru_cache(1)
async def _wheel_bytes() -> bytes:
    return await asyncio.to_thread(build_wheel)


@router.get("/api")
async def api(request: Request, backend: BackendParam) -> str:
    ids, paths = await backend.read(read_example_ids), request.app.openapi()["paths"]
    return renderer_of(request).render(
        "api",
        site=request.base_url,
        paths=paths,
        examples={path: _example_of(path, ids) for path in paths},
        tournament_id=ids.tournament,
    )


def _example_of(path: str, ids: ExampleIds) -> str:
    """Fill in a route's parameters. Return "" if this server has nothing for the route to give."""
    if path.startswith("/api/matches/"):
        id = ids.reviewable_match if path.endswith("/review") else ids.match
    else:
        id = ids.tournament_with_ties if path.endswith("/ties") else ids.tournament
    if path.endswith("/history"):
        path += "?version_id={version_id}"
    if ("{id}" in path and not id) or ("{version_id}" in path and not ids.version):
        return ""
    return path.format(id=id, version_id=ids.version)
