"""Starts the tournament that `serve` was given, or finds it among the stored ones."""

import logging

from plyground_agents.spec.kinds import RemoteSpec
from plyground_app.hosting.confinement import (
    Confinement,
)
from plyground_app.hosting.entrants import prepare, store_versions
from plyground_app.tournaments.plan import Plan
from plyground_server.host import Host
from plyground_server.records import State
from plyground_server.referee.tournament import Tournament
from plyground_server.schedule.seeds import Seed
from plyground_server.store import agents, tournaments

log = logging.getLogger(__name__)


async def start_once(plan: Plan, host: Host) -> int:
    """Start the plan's tournament, unless it is stored already. Return its id."""
    referee, settings = host.referee, plan.tournament
    # The standings that it was seeded from may have changed since it began.
    planned = [each for each in referee.tournaments.values() if is_planned(each, plan)]
    if plan.field_from and planned:
        return planned[0].id
    specs = [spec for spec in plan.agents if not (settings.open and isinstance(spec, RemoteSpec))]
    await prepare(host, plan.everyone, settings.game)
    withdrawn = await referee.store.read(agents.withdrawn_names)
    for name in sorted(withdrawn & {spec.name for spec in specs}):
        log.warning("%s is left out: the admin has withdrawn it.", name)
    confinement = Confinement.of_settings(plan.isolation)
    field = await store_versions(host, [s for s in specs if s.name not in withdrawn], confinement)
    references = await store_versions(host, plan.references, confinement)
    everyone = [*field, *references]

    for tournament in list(referee.tournaments.values()):
        if is_planned(tournament, plan) and (settings.open or set(everyone) == tournament.field):
            if tournament.closed:
                log.info("Tournament %d is closed. For another, give a new --name.", tournament.id)
            await referee.enter(tournament, everyone)
            return tournament.id
        # Its settings have been edited. Left open, it would take every latecomer too.
        has_same_name = settings.name and tournament.settings.name == settings.name
        if has_same_name and tournament.takes_latecomers:
            await referee.close(tournament.id)
    seed = None if plan.seed is None else Seed.from_text(plan.seed).secret
    # A restart must not open a hosted ladder afresh once the admin has cancelled it.
    states = [State.FINISHED, State.CANCELLED] if host.teams.settings.uploads else [State.FINISHED]
    if done := await referee.store.read(
        tournaments.find_finished, settings, seed, everyone, states
    ):
        log.info("Tournament %d has played that already. For another, give a new --name.", done)
        return done
    if referee.tournaments:
        log.info("This tournament differs, in settings or code, from each unfinished one.")
    return (await referee.create(settings, field, Seed.from_text(plan.seed), references)).id


def is_planned(tournament: Tournament, plan: Plan) -> bool:
    has_seed = plan.seed is None or tournament.seeds.seed.secret == Seed.from_text(plan.seed).secret
    has_references = {v.agent for v in tournament.references} == {r.name for r in plan.references}
    differences = tournaments.differing_settings(tournament.settings, plan.tournament)
    return has_seed and has_references and not differences and not tournament.challenger
