"""Plays a stored match again: the same code, seats, opening, dice and agents' seeds."""

import operator
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from plyground_agents.spec.kinds import LocalSpec
from plyground_app.hosting.confinement import UNCONFINED, Confinement, trust_for_stored_code
from plyground_app.hosting.entrants import install
from plyground_app.hosting.referees import scratch_host
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.reading.sources import open_database
from plyground_app.submissions.named import read_agent
from plyground_common.errors import HostError, Refusal
from plyground_games.outcomes import Void
from plyground_server.identity import Program, Version
from plyground_server.launch.trust import Trust
from plyground_server.queries.matches import find_match, read_logs, read_match
from plyground_server.records import Attempt, Fixture
from plyground_server.results.matches import Match, SeatLog
from plyground_server.settings import Capacity, TournamentSettings
from plyground_server.store import agents, tournaments
from plyground_server.store.models import VersionRow


async def rerun(
    db: str, match_id: int, replacements: Sequence[str], sandbox: SandboxSettings
) -> tuple[Match, list[SeatLog]]:
    """Each of `replacements`, such as "mine=new.py", plays in place of the agent of that name."""
    trust = trust_for_stored_code(sandbox)
    with open_database(db) as source:
        row = find_match(source.session, match_id)
        tournament = tournaments.find(source.session, row.tournament_id)
        seated = [source.session.get_one(VersionRow, id).version() for id in row.lineup]
        specs = _new_code(replacements, seated)
        programs = {v: agents.load_program(source.session, v) for v in seated if v.is_local}
        entries = tournaments.entries(source.session, tournament.id)
        were_references = {entry.version for entry in entries if entry.is_reference}
    settings, seed = TournamentSettings.of(**tournament.settings), tournaments.seed_of(tournament)

    async with scratch_host(Capacity(), trust) as host:
        store, attempts = host.referee.store, list[Attempt]()
        host.referee.listeners.append(attempts.append)

        async def enter(version: Version) -> Version:
            if version in specs:
                confinement = _confinement_of(version, programs.get(version), trust)
                return await install(host, specs[version], confinement)
            code = (version.agent, version.label, programs[version], version.has_fixed_budget)
            return await store.write(agents.add_program, *code, version.max_seats)

        entered = {version: await enter(version) for version in dict.fromkeys(seated)}
        for new, times in Counter(entered.values()).items():
            if times > 1:
                which = "both" if len(seated) == 2 else "two"
                raise Refusal(
                    f"With that code {which} seats would be {new}, which cannot play itself."
                )
        fixture = Fixture(row.round, tuple(entered[version] for version in seated))
        references = [new for old, new in entered.items() if old in were_references]
        again = await host.referee.create_match(settings, fixture, seed, references)
        await again.ended.wait()
        last = attempts[-1]
        if isinstance(last.ending, Void):
            raise HostError(f"The rerun was void. {last.ending.cause}")
        match = await store.read(read_match, last.id)
        logs = await store.read(read_logs, last.id)
    match = replace(match, id=row.id, tournament=row.tournament_id)
    seats = [replace(s, version_id=v.id) for s, v in zip(match.seats, seated, strict=True)]
    return match.with_seats(seats), logs


def _confinement_of(version: Version, program: Program | None, trust: Trust) -> Confinement:
    """New code is confined as the code that it replaces would be."""
    if not program or program.is_images_own:
        return UNCONFINED
    return Confinement.of_program(trust.applied(version.agent, program))


def describe_difference(stored: Match, again: Match) -> str:
    if (stored.moves, stored.ending) == (again.moves, again.ending):
        return "The rerun went as the stored match did."
    shared = sum(takewhile(bool, map(operator.eq, stored.moves, again.moves)))
    differs = f"The rerun first differs from the stored match at ply {shared + 1}."
    if [seat.version for seat in stored.seats] != [seat.version for seat in again.seats]:
        return differs
    return (
        f"{differs} Unchanged code plays differently only if it depends on the clock, or on "
        "something outside its own files."
    )


def _new_code(texts: Sequence[str], seated: list[Version]) -> dict[Version, LocalSpec]:
    """The code that replaces each seated version, where any was given."""
    specs = {}
    for spec in map(read_agent, texts):
        fitting = [version for version in seated if version.agent == spec.name]
        # Default names differ by their options, as `mine:depth=2` does from `mine:depth=3`.
        alike = {v for v in seated if v.agent.partition(":")[0] == spec.name.partition(":")[0]}
        if not fitting and len(alike) == 1:
            fitting = list(alike)
        if not fitting or not isinstance(spec, LocalSpec):
            names = " or ".join(dict.fromkeys(version.agent for version in seated))
            raise Refusal(
                f"Say which agent the new code replaces, {names}, as in "
                f"--agent {seated[0].agent}=mine.py."
            )
        specs[max(fitting, key=lambda version: version.id)] = spec
    for version in seated:
        if not version.is_local and version not in specs:
            raise Refusal(
                f"{version.agent} connected by itself, so its code is not stored. "
                f"Give it with --agent {version.agent}=FILE."
            )
    return specs
