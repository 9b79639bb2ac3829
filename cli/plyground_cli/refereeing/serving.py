"""A referee that stays, for `serve`."""

import asyncio
import contextlib
import logging

from plyground.v1.results_pb2 import GetLeaderboardRequest
from plyground_agents.spec.kinds import RemoteSpec
from plyground_cli.inputs.plan import Plan
from plyground_cli.output import Format
from plyground_cli.refereeing.entrants import find_versions, prepare
from plyground_cli.refereeing.pages import beside
from plyground_cli.views.standings import show_standings
from plyground_server import queries
from plyground_server.host import Host, open_host
from plyground_server.launch.trust import Trust
from plyground_server.referee.referee import Referee
from plyground_server.referee.tournament import Tournament
from plyground_server.rpc.access import Access
from plyground_server.rpc.server import Endpoint
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Capacity
from plyground_server.store import agents, tournaments
from plyground_web.config import Config
from plyground_web.process import serve_pages

log = logging.getLogger(__name__)

_LOOK_SECONDS = 1.0


async def serve(
    plan: Plan | None,
    db: str,
    endpoint: Endpoint,
    access: Access,
    capacity: Capacity,
    trust: Trust,
    metrics_port: int | None,
    pages: Config | None,
) -> None:
    async with contextlib.AsyncExitStack() as stack:
        host = await stack.enter_async_context(open_host(db, endpoint, access, capacity, trust))
        referee = host.referee
        if metrics_port is not None:
            from plyground_server.metrics import serve_metrics

            bound = await stack.enter_async_context(
                serve_metrics(referee, Endpoint(endpoint.host, metrics_port))
            )
            log.info("Metrics are at http://%s/metrics.", bound)
        if pages:
            web = await stack.enter_async_context(serve_pages(beside(host, access, pages)))
            log.info("The pages are at %s", web.url)
        has_news: set[int] = set()
        referee.listeners.append(lambda attempt: has_news.add(attempt.tournament_id))
        for tournament_id in await referee.store.read(tournaments.unfinished_ids):
            await referee.take_up(tournament_id)
        await host.server.report_ready()
        log.info(
            "Listening on %s. Results go to %s.",
            host.server.endpoint,
            referee.store.database.backend.name,
        )
        if plan:
            await _carry_out(plan, host)
        elif not referee.tournaments:
            log.info("No tournament yet. Try: plyground tournament create --game connect4 --open")
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            await _show_those_at_rest(referee, has_news)


async def _carry_out(plan: Plan, host: Host) -> None:
    """Starts the plan's tournament, unless it is one of those that were taken up."""
    referee, is_open = host.referee, plan.settings.open
    specs = [spec for spec in plan.agents if not (is_open and isinstance(spec, RemoteSpec))]
    await prepare(host, plan.everyone, plan.settings.game)
    withdrawn = await referee.store.read(agents.withdrawn_names)
    for name in sorted(withdrawn & {spec.name for spec in specs}):
        log.warning("%s is left out: the admin has withdrawn it.", name)
    cell = plan.confinement.cell_for_references()
    field = await find_versions(host, [s for s in specs if s.name not in withdrawn], cell)
    references = await find_versions(host, plan.references, cell)
    for tournament in list(referee.tournaments.values()):
        if _is_planned(tournament, plan) and (is_open or {*field, *references} == tournament.field):
            if tournament.closed:
                log.info("Tournament %d is closed. For another, give a new --name.", tournament.id)
            await referee.enter(tournament, [*field, *references])
            return
        # Its settings have been edited. Left open, it would take every latecomer too.
        if tournament.takes_latecomers and "" != tournament.settings.name == plan.settings.name:
            await referee.close(tournament.id)
    seed = None if plan.seed is None else Seed.from_text(plan.seed).secret
    asked = (plan.settings, seed, [*field, *references])
    if done := await referee.store.read(tournaments.find_finished, *asked):
        log.info("Tournament %d has played that already. For another, give a new --name.", done)
        return
    if referee.tournaments:
        log.info("What you describe differs, in settings or code, from each that was taken up.")
    await referee.create(plan.settings, field, Seed.from_text(plan.seed), references)


def _is_planned(tournament: Tournament, plan: Plan) -> bool:
    has_seed = plan.seed is None or tournament.luck.seed.secret == Seed.from_text(plan.seed).secret
    has_references = {v.agent for v in tournament.references} == {r.name for r in plan.references}
    return has_seed and has_references and tournament.settings == plan.settings


async def _show_those_at_rest(referee: Referee, has_news: set[int]) -> None:
    for tournament_id in sorted(has_news):
        tournament = referee.tournaments.get(tournament_id)
        if tournament is None or tournament.is_idle(referee.roster.is_present):
            has_news.remove(tournament_id)
            await referee.rater.catch_up()  # Or a query could get older standings than these.
            request = GetLeaderboardRequest(tournament_id=tournament_id)
            show_standings(await referee.store.read(queries.get_leaderboard, request), Format.TABLE)
