"""The pages, each rendered on the server from what the API would give."""

import contextlib
import shlex
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from sqlalchemy.orm import Session

from plyground_agents.builtin import BUILT_IN
from plyground_agents.transport.wire import Address
from plyground_common.errors import OverLimit
from plyground_games import SpecError, load_game
from plyground_games.catalogue import game_names
from plyground_games.trees.typed import TypedTree
from plyground_server.queries.matches import MatchFilter
from plyground_server.queries.tournaments import tournament_ids
from plyground_web import limits, results, schemas
from plyground_web.parameters import Id, PageNumber, Wanted
from plyground_web.rendering import Renderer
from plyground_web.results import Paging
from plyground_web.site import Site, TheSite

router = APIRouter(default_response_class=HTMLResponse)

_STANDINGS, _MATCHES, _TOURNAMENTS = 250, 50, 50  # On one page.
_CROSS_BLOCK, _CROSS_CORNER = 20, 10
_TRENDS = 6
_FEWEST_LATEST, _MOST_LATEST = 6, 12  # So that the list is about as long as the standings.

Context = dict[str, Any]


@router.get("/")
async def home(request: Request, site: TheSite) -> str:
    if ids := site.only or await site.read(tournament_ids):
        return await leaderboard(request, site, max(ids))
    return await _of_results(request, site, "tournaments", lambda _: {"tournaments": None})


@router.get("/tournaments")
async def tournaments(request: Request, site: TheSite, page: PageNumber = 1) -> str:
    def build(session: Session) -> Context:
        paging = Paging(page, _TOURNAMENTS)
        return {"tournaments": results.all_tournaments(session, paging, site.only)}

    return await _of_results(request, site, "tournaments", build)


@router.get("/tournaments/{id}")
async def leaderboard(request: Request, site: TheSite, id: Id, page: PageNumber = 1) -> str:
    def build(session: Session) -> Context:
        board = results.leaderboard(session, id, Paging(page, _STANDINGS))
        leaders = [row.id for row in board.items if row.group and not row.bound][:_TRENDS]
        latest = Paging(1, min(max(board.total, _FEWEST_LATEST), _MOST_LATEST))
        corner = Paging(1, _CROSS_CORNER)
        return {
            "board": board,
            "trends": results.history(session, id, leaders),
            "cross": results.cross_table(session, id, corner, corner),
            "latest": results.matches(session, id, MatchFilter(), latest),
        }

    return await _of_results(request, site, "leaderboard", build, id)


@router.get("/tournaments/{id}/cross-table")
async def cross_table(
    request: Request, site: TheSite, id: Id, row: PageNumber = 1, column: PageNumber = 1
) -> str:
    def build(session: Session) -> Context:
        block = (Paging(row, _CROSS_BLOCK), Paging(column, _CROSS_BLOCK))
        return {"cross": results.cross_table(session, id, *block)}

    return await _of_results(request, site, "cross_table", build, id)


@router.get("/tournaments/{id}/versions/{version_id}")
async def version(request: Request, site: TheSite, id: Id, version_id: Id) -> str:
    def build(session: Session) -> Context:
        return {
            "report": results.agent_report(session, id, version_id, site.only),
            "trends": results.history(session, id, [version_id]),
        }

    return await _of_results(request, site, "agent", build, id)


@router.get("/tournaments/{id}/matches")
async def matches(
    request: Request, site: TheSite, id: Id, wanted: Wanted, page: PageNumber = 1
) -> str:
    def build(session: Session) -> Context:
        return {
            "matches": results.matches(session, id, wanted, Paging(page, _MATCHES)),
            "wanted": wanted,
            "players": results.players(session, id),
        }

    return await _of_results(request, site, "matches", build, id)


@router.get("/matches/{id}")
async def match(request: Request, site: TheSite, id: Id) -> str:
    replay, renderer = await site.match(id), _renderer(request)
    review = await site.review(id) if renderer.holds_reviews else None
    return renderer.render("match", match=replay, review=review)


@router.get("/play")
async def challenge(request: Request, site: TheSite) -> str:
    site.exhibitions  # noqa: B018  # It refuses where nobody may play.
    latest = await site.read(results.all_tournaments, Paging(1, 10), site.only)
    opponents = {}
    for spec in [*(tournament.game for tournament in latest.items), "connect4", *game_names()]:
        with contextlib.suppress(SpecError):  # Its rules or its extra may be missing.
            game = load_game(spec)
            opponents[spec] = [kind for kind, cls in BUILT_IN.items() if not cls().refusal(game)]
    return _renderer(request).render("challenge", opponents=opponents, kinds=list(BUILT_IN))


@router.get("/play/{key}")
async def play(request: Request, site: TheSite, key: str) -> str:
    return _renderer(request).render("play", exhibition=site.exhibitions.describe(key))


@router.get("/explore")
async def explore(
    request: Request, site: TheSite, asked: Annotated[schemas.Search, Query()]
) -> str:
    name, _, notation = asked.game.partition(":")
    if name == "tree" and notation:
        asked = asked.model_copy(update={"game": name, "tree": notation})
    context: Context = {"asked": asked, "games": game_names(), "longest": limits.TEXT_LENGTH}
    context["example"] = TypedTree().text
    try:
        context["found"] = await site.explore(asked)
    except (SpecError, OverLimit) as error:
        earlier = asked.model_dump(mode="json") | {"moves": " ".join(asked.moves.split()[:-1])}
        context |= {"problem": str(error), "earlier": earlier}
    return _renderer(request).render("explore", **context)


@router.get("/connect")
async def connect(request: Request, site: TheSite) -> str:
    referee, host = site.config.referee, request.url.hostname or "localhost"
    if not referee or referee.port is None:
        return _renderer(request).render("connect", server=None)
    latest = await site.read(results.all_tournaments, Paging(1, _TOURNAMENTS), site.only)
    entering = [tournament for tournament in latest.items if tournament.open]
    server = site.config.advertised or f"{f'[{host}]' if ':' in host else host}:{referee.port}"
    uses_tls = request.url.scheme == "https"  # Ours, or that of a proxy on this machine.
    return _renderer(request).render(
        "connect",
        server=server,
        needs_join_code=referee.needs_join_code,
        uses_tls=uses_tls,
        needs_plaintext=not uses_tls and not Address(server).is_local,
        entering=entering,
        quote=shlex.quote,
    )


@router.get("/api")
async def api(request: Request) -> str:
    return _renderer(request).render("api", paths=request.app.openapi()["paths"])


def _renderer(request: Request) -> Renderer:
    renderer: Renderer = request.app.state.renderer
    return renderer


async def _of_results(
    request: Request, site: Site, template: str, build: Callable[[Session], Context], id: int = 0
) -> str:
    """Rendered once for each change, however many are watching."""
    news = await site.news()

    def render(session: Session) -> str:
        return _renderer(request).render(
            template,
            tournament=id and results.tournament(session, id),
            live=[match for match in news.live if match.tournament == id],
            stamp=news.stamp,
            **build(session),
        )

    key = (template, id, request.url.path, request.url.query, news.stamp)
    return await site.pages.get(key, lambda: site.read(render))
