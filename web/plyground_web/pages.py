"""The HTML pages, which are rendered on the server from the same results as the API gives."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from plyground_agents.builtin import BUILT_IN
from plyground_app.browsing.human_matches import offers_by_game
from plyground_app.browsing.paging import Paging
from plyground_app.browsing.results import MatchFilter, ResultsReader
from plyground_web.accounts.team_routes import logs_for_visitor
from plyground_web.parameters import (
    BackendParam,
    FilterParam,
    Id,
    PageNumber,
    WithRetired,
)
from plyground_web.rendering import Context, renderer_of

router = APIRouter(default_response_class=HTMLResponse, include_in_schema=False)

_STANDINGS_PER_PAGE = 250
_ROWS_PER_PAGE = 50  # Of matches or tournaments.
_CROSS_TABLE_SIZE = 20
_CROSS_TABLE_PREVIEW_SIZE = 10
_TRENDS = 6
_FEWEST_LATEST, _MOST_LATEST = 6, 11  # The list of matches is about as long as the standings.


@router.get("/")
async def home(request: Request, backend: BackendParam) -> str:
    if id := await backend.read(ResultsReader.latest_tournament_id):
        return await leaderboard(request, id)
    return await tournaments(request)


@router.get("/tournaments")
async def tournaments(request: Request, page: PageNumber = 1) -> str:
    def read(reader: ResultsReader) -> Context:
        return {"tournaments": reader.shown_tournaments(Paging(page, _ROWS_PER_PAGE))}

    return await renderer_of(request).results_page(request, "tournaments", read)


@router.get("/tournaments/{id}")
async def leaderboard(
    request: Request, id: Id, page: PageNumber = 1, with_retired: WithRetired = False
) -> str:
    def read(reader: ResultsReader) -> Context:
        board = reader.leaderboard(id, Paging(page, _STANDINGS_PER_PAGE), with_retired)
        rated = [row.version_id for row in board.standings if row.group and not row.bound]
        latest = Paging(1, min(max(board.total, _FEWEST_LATEST), _MOST_LATEST))
        preview = Paging(1, _CROSS_TABLE_PREVIEW_SIZE)
        return {
            "board": board,
            "names_by_page": reader.names_by_page(id, _STANDINGS_PER_PAGE, with_retired),
            "view": reader.stages_view(id) if board.schedule.has_stages else None,
            "has_retired": reader.hides_retired(id),
            "retired_names": reader.hidden_names(id),
            "with_retired": int(with_retired),
            "trends": reader.history(id, rated[:_TRENDS]),
            "cross": reader.cross_table(id, preview, preview, with_retired),
            "latest": reader.matches(id, MatchFilter(), latest),
        }

    return await renderer_of(request).results_page(request, "leaderboard", read, id)


@router.get("/tournaments/{id}/stages")
async def stages(
    request: Request, id: Id, stage: Annotated[int, Query(ge=0)] = 0, page: PageNumber = 1
) -> str:
    def read(reader: ResultsReader) -> Context:
        return {"view": reader.stages_view(id, stage, page)}

    return await renderer_of(request).results_page(request, "stages", read, id)


@router.get("/tournaments/{id}/cross-table")
async def cross_table(
    request: Request,
    id: Id,
    row: PageNumber = 1,
    column: PageNumber = 1,
    with_retired: WithRetired = False,
) -> str:
    def read(reader: ResultsReader) -> Context:
        down, across = Paging(row, _CROSS_TABLE_SIZE), Paging(column, _CROSS_TABLE_SIZE)
        return {
            "cross": reader.cross_table(id, down, across, with_retired),
            "names_by_page": reader.names_by_page(id, _CROSS_TABLE_SIZE, with_retired),
            "has_retired": reader.hides_retired(id),
            "with_retired": int(with_retired),
        }

    return await renderer_of(request).results_page(request, "cross_table", read, id)


@router.get("/tournaments/{id}/versions/{version_id}")
async def version(request: Request, id: Id, version_id: Id) -> str:
    def read(reader: ResultsReader) -> Context:
        report = reader.agent_report(id, version_id)
        forfeited = MatchFilter(version_id, forfeit=next(iter(report.forfeits), None))
        return {
            "report": report,
            "trends": reader.history(id, [version_id]),
            "example_matches": reader.matches(id, forfeited, Paging(1, 1)).items,
        }

    return await renderer_of(request).results_page(request, "agent", read, id)


@router.get("/tournaments/{id}/matches")
async def matches(request: Request, id: Id, filters: FilterParam, page: PageNumber = 1) -> str:
    def read(reader: ResultsReader) -> Context:
        found = reader.matches(id, filters, Paging(page, _ROWS_PER_PAGE))
        return {
            "matches": found,
            "end_times": reader.end_times(found.items),
            "filters": filters,
            "names": reader.names(id),
        }

    return await renderer_of(request).results_page(request, "matches", read, id)


@router.get("/matches/{id}")
async def match(request: Request, backend: BackendParam, id: Id) -> str:
    replay, renderer = await backend.match(id), renderer_of(request)
    has_review = renderer.embeds_reviews and replay.reviewable
    review = await backend.reviews.get(id, False) if has_review else None
    round_name = await backend.read(ResultsReader.round_name, replay)
    return renderer.render(
        "match",
        match=replay,
        review=review,
        round_name=round_name,
        tournament_name=await backend.read(ResultsReader.tournament_name, replay.tournament),
        is_challenge=await backend.read(ResultsReader.is_challenge, replay.tournament),
        **await logs_for_visitor(request, replay),
    )


@router.get("/play")
async def challenge(request: Request, backend: BackendParam) -> str:
    backend.check_can_play()
    latest = await backend.read(ResultsReader.tournaments, Paging(1, 10))
    offers = offers_by_game(tournament.game for tournament in latest.items)
    return renderer_of(request).render("challenge", offers=offers, kinds=list(BUILT_IN))


@router.get("/play/{key}")
async def play(request: Request, backend: BackendParam, key: str) -> str:
    return renderer_of(request).render("play", state=backend.human_matches.state(key))
