"""Makes a server's tournament a hosted ladder, for `serve --uploads`."""

import contextlib
import logging
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from plyground_agents.bundles.adapter_files import adapter_in
from plyground_agents.bundles.entry_rules import EntryRules
from plyground_agents.spec.kinds import RemoteSpec
from plyground_app.hosting.confinement import Confinement
from plyground_app.serving.examining import open_examiner
from plyground_app.serving.planned import is_planned
from plyground_app.serving.settings import ServeSettings
from plyground_app.tournaments.plan import Plan
from plyground_common.errors import Refusal
from plyground_common.wording import listed
from plyground_games import load_game
from plyground_sandbox.availability import why_unavailable
from plyground_server.host import Host
from plyground_server.records import ScheduleKind
from plyground_server.store import people, tournaments, uploads

log = logging.getLogger(__name__)


def for_uploads(settings: ServeSettings) -> ServeSettings:
    """Refuse what cannot take uploads safely. By default, the tournament is an open ladder."""
    if settings.sandbox is False:
        raise Refusal("Uploads run only in the sandbox, so --uploads cannot go with --no-sandbox.")
    if reason := why_unavailable():
        raise Refusal(f"--uploads needs the sandbox, and there is none here: {reason}.")
    if not settings.game:
        raise Refusal("--uploads needs a tournament for them to enter. Name its game with --game.")
    if "open" in settings.given and not settings.open:
        raise Refusal("Uploads enter an open tournament, so --uploads cannot go with --fixed.")
    defaults: dict[str, Any] = {"open": True}
    if "schedule" not in settings.given and not settings.references:
        defaults["schedule"] = ScheduleKind.LADDER.value
    return replace(
        settings, **defaults, given={**dict.fromkeys(defaults, Path()), **settings.given}
    )


def without_uploads(settings: ServeSettings) -> ServeSettings:
    if settings.adapter:
        raise Refusal("--adapter is for uploads. Add --uploads, or write AGENT:adapter=FILE.")
    return settings


async def check_names_are_free(host: Host, plan: Plan) -> None:
    """The host's agent would take the place of a team's, and that team's upload its place."""
    launched = {spec.name for spec in plan.everyone if not isinstance(spec, RemoteSpec)}
    if taken := launched & await host.referee.store.read(people.team_names):
        raise Refusal(f"A team is called {min(taken)!r}. Rename your agent, as in NAME=AGENT.")


async def check_adapter(host: Host, plan: Plan, rules: EntryRules) -> None:
    """An upload keeps the adapter that it was entered with, which a restart may have changed."""
    uploaded = await host.referee.store.read(uploads.entered_version_ids)
    ladders = [each for each in host.referee.tournaments.values() if is_planned(each, plan)]
    versions = [version for ladder in ladders for version in ladder.field if version.id in uploaded]
    earlier = {adapter_in(version.label) for version in versions} - {""}
    if earlier and not rules.adapter:
        raise Refusal("The ladder was started with --adapter. Give it again, or a new --name.")
    if rules.adapter and earlier - {rules.adapter.label}:
        log.warning("The adapter has changed. A team keeps the earlier one until its next upload.")


async def close_earlier_ladder(host: Host, plan: Plan) -> None:
    """Only --uploads with a new --name replaces a ladder, so a forgotten option costs nothing."""
    referee = host.referee
    uploaded = await referee.store.read(uploads.entered_version_ids)
    open_ones = [each for each in referee.tournaments.values() if each.takes_latecomers]
    if any(is_planned(each, plan) for each in open_ones):
        return
    for ladder in open_ones:
        if uploaded.isdisjoint(version.id for version in ladder.field):
            continue
        if ladder.settings.name == plan.tournament.name:
            differences = tournaments.differing_settings(ladder.settings, plan.tournament)
            raise Refusal(
                f"The ladder, tournament {ladder.id}, was started with another "
                f"{listed(differences) or 'seed or other references'}. Start it as before. Or "
                "give a new --name for a new ladder, in which every rating starts afresh."
            )
        if host.teams.settings.uploads:
            await referee.close(ladder.id)


@contextlib.asynccontextmanager
async def taking_uploads(
    host: Host, tournament_id: int, plan: Plan, rules: EntryRules
) -> AsyncIterator[None]:
    confinement = Confinement.of_settings(plan.isolation).for_submissions(plan.isolation)
    confinement = replace(confinement, is_unaided=host.teams.settings.unaided)
    game = load_game(plan.tournament.game)  # Mended rules or other parameters keep every upload.
    async with (
        open_examiner(host, plan.tournament, confinement, rules) as examiner,
        host.teams.running_ladder(
            tournament_id, f"{game.name}/{game.traits.seats}", examiner
        ) as ladder,
    ):
        if ladder.is_open:
            log.info("Uploads enter tournament %d. Try: plyground submit FILE", tournament_id)
        else:
            log.info("The ladder, tournament %d, is closed to uploads.", tournament_id)
        yield
