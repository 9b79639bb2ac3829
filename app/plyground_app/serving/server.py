"""Runs a referee that stays, for `serve`."""

import asyncio
import contextlib
import logging
import secrets
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from plyground_agents.bundles.entry_rules import EntryRules
from plyground_agents.transport.tokens import admin_token_path, keep_secret
from plyground_agents.transport.wire import DEFAULT_PORT
from plyground_app.hosting import referees
from plyground_app.hosting.confinement import (
    check_sandbox,
    trust_for,
    trust_for_stored_code,
)
from plyground_app.hosting.pages import config_for, pages_beside
from plyground_app.hosting.settings import IsolationSettings, ServerSettings
from plyground_app.marking.mismatches import check_same_ids
from plyground_app.marking.roster import read_roster, with_submitted_ids
from plyground_app.reading.sources import open_database
from plyground_app.serving.planned import start_once
from plyground_app.serving.settings import ServeSettings
from plyground_app.serving.uploads import (
    check_adapter,
    check_names_are_free,
    close_earlier_ladder,
    for_uploads,
    taking_uploads,
    without_uploads,
)
from plyground_app.submissions.finding import entry_rules
from plyground_app.tournaments.plan import Plan, plan_of
from plyground_games import load_game
from plyground_server.host import Host, open_host
from plyground_server.identity import Pseudonyms
from plyground_server.queries.standings import read_leaderboard
from plyground_server.referee.referee import Referee
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.rpc.access import Access
from plyground_server.rpc.server import Endpoint
from plyground_server.settings import Capacity
from plyground_server.store import people, tournaments
from plyground_server.team_settings import TeamSettings

log = logging.getLogger(__name__)

_POLL_SECONDS = 1.0


async def serve(
    settings: ServeSettings,
    hosting: ServerSettings,
    on_idle: Callable[[Leaderboard], None],
    *,
    trust_rules: bool,
) -> None:
    """Finish stored tournaments, start any that the settings describe, and stay until cancelled.

    `on_idle` is called when a tournament has new results, and no match to play for now.
    """
    if trust_rules:
        with open_database(hosting.db, trust_rules=True):
            pass
    pages_config = config_for(hosting) if hosting.web is not False else None
    teams, plan = hosting.part(TeamSettings), None
    settings = for_uploads(settings) if teams.uploads else without_uploads(settings)
    roster = read_roster(teams.roster, ()) if teams.roster else {}
    if settings.describes_tournament:
        plan = plan_of(settings.with_default_openness(), db=hosting.db)
    rules = entry_rules(settings, load_game(plan.tournament.game) if plan else None)
    capacity = settings.part(Capacity)
    check_sandbox(settings.part(IsolationSettings), capacity, has_submissions=False)
    trust = trust_for(settings) if plan else trust_for_stored_code(settings)
    endpoint, access = referees.endpoint_for(hosting, DEFAULT_PORT), _access(hosting)
    if plan and plan.everyone:
        referees.warn_of_overload(capacity)

    async with contextlib.AsyncExitStack() as stack:
        opening = open_host(hosting.db, endpoint, access, capacity, trust, teams)
        host = await stack.enter_async_context(opening)
        referee = host.referee
        if teams.roster:
            await _enrol(host, teams.roster, roster, access.admin_token)
        if hosting.metrics_port is not None:
            from plyground_server.metrics import serve_metrics

            metrics = serve_metrics(referee, Endpoint(endpoint.host, hosting.metrics_port))
            log.info("Metrics are at http://%s/metrics.", await stack.enter_async_context(metrics))
        if pages := await stack.enter_async_context(pages_beside(host, access, pages_config)):
            log.info("The pages are at %s", pages.url)
        with_new_results: set[int] = set()
        referee.listeners.append(lambda attempt: with_new_results.add(attempt.tournament_id))
        for tournament_id in await referee.store.read(tournaments.unfinished_ids):
            await referee.restore(tournament_id)
        await host.server.report_ready()
        database = referee.store.database.backend.name
        log.info("Listening on %s. Results go to %s.", host.server.endpoint, database)
        await stack.enter_async_context(_playing(plan, host, rules))
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            await _announce_idle(referee, with_new_results, on_idle)


async def _enrol(host: Host, path: Path, roster: dict[str, str], admin_token: str) -> None:
    enrolled = await host.referee.store.read(people.students)
    roster = with_submitted_ids(roster, enrolled)  # A spreadsheet may have saved 007 as 7.
    check_same_ids(path, roster, enrolled)
    for id in roster.keys() & enrolled.keys():
        if roster[id] != enrolled[id]:
            log.warning("Student %s, %r, is now called %r.", id, enrolled[id], roster[id])
    await host.referee.store.write(people.enrol, roster, admin_token)


@contextlib.asynccontextmanager
async def _playing(plan: Plan | None, host: Host, rules: EntryRules) -> AsyncIterator[None]:
    """Start the plan's tournament. With --uploads, take them for it during the block."""
    async with contextlib.AsyncExitStack() as stack:
        takes_uploads = host.teams.settings.uploads
        if plan:
            if takes_uploads:
                await check_names_are_free(host, plan)
                await check_adapter(host, plan, rules)
            await close_earlier_ladder(host, plan)
            tournament_id = await start_once(plan, host)
            if takes_uploads:
                await stack.enter_async_context(taking_uploads(host, tournament_id, plan, rules))
        elif not host.referee.tournaments:
            log.info("Nothing to play yet. Try: plyground tournament create --game connect4 --open")
        yield


def _access(hosting: ServerSettings) -> Access:
    return Access(
        takes_remote_agents=True,
        admin_token=keep_secret(hosting.admin_token_file or admin_token_path()),
        join_code=referees.join_code_for(hosting, is_private=hosting.is_private),
        pseudonyms=Pseudonyms.chosen(hosting.pseudonyms),
        published_port=referees.published_port(hosting),
        is_private=hosting.is_private,
        pages_token=secrets.token_hex(16),
    )


async def _announce_idle(
    referee: Referee, with_new_results: set[int], on_idle: Callable[[Leaderboard], None]
) -> None:
    for id in sorted(with_new_results):
        tournament = referee.tournaments.get(id)
        if tournament is None or tournament.is_idle(referee.sessions.is_present):
            with_new_results.remove(id)
            if (await referee.store.read(tournaments.find, id)).challenger_id:
                continue
            await referee.rater.catch_up()  # Or a query could get older standings than these.
            on_idle(await referee.store.read(read_leaderboard, id))
