"""Plays a stored match again: the same code, seats, opening, dice and agents' seeds."""

import operator
from collections.abc import Sequence
from itertools import takewhile

from plyground.v1.match_pb2 import Match
from plyground.v1.results_pb2 import GetMatchLogsRequest, GetMatchRequest, SeatLog
from plyground_agents.spec.kinds import LocalSpec
from plyground_agents.spec.parsing import parse_agent
from plyground_app.hosting.confinement import UNCONFINED, Confinement
from plyground_app.hosting.entrants import install
from plyground_app.hosting.referees import scratch_host
from plyground_app.reading.sources import open_database
from plyground_common.errors import HostError, Refusal
from plyground_games.outcomes import Void
from plyground_server import queries
from plyground_server.identity import Program, Version
from plyground_server.launch.trust import Trust
from plyground_server.queries.matches import find_match
from plyground_server.records import Attempt, Fixture
from plyground_server.settings import Capacity, TournamentSettings
from plyground_server.store import agents, tournaments
from plyground_server.store.models import VersionRow


async def rerun(
    db: str, match_id: int, stand_ins: Sequence[str], trust: Trust
) -> tuple[Match, list[SeatLog]]:
    """Each stand-in plays in place of the agent whose name it has."""
    with open_database(db) as source:
        row = find_match(source.session, match_id)
        tournament = tournaments.find(source.session, row.tournament_id)
        seated = [
            source.session.get_one(VersionRow, id).version() for id in (row.first_id, row.second_id)
        ]
        specs = _stand_ins(stand_ins, seated)
        programs = {v: agents.load_program(source.session, v) for v in seated if v.is_local}
        entries = tournaments.entries(source.session, tournament.id)
        were_references = {entry.version for entry in entries if entry.is_reference}
    settings, seed = TournamentSettings.of(**tournament.settings), tournaments.seed_of(tournament)

    async with scratch_host(Capacity(), trust) as host:
        store, attempts = host.referee.store, list[Attempt]()
        host.referee.listeners.append(attempts.append)
        first, second = [
            await install(host, specs[v], _confinement_of(v, programs.get(v), trust))
            if v in specs
            else await store.write(
                agents.add_program, v.agent, v.label, programs[v], v.has_fixed_budget
            )
            for v in seated
        ]
        if first == second:
            raise Refusal(f"The stand-in is {first}, which would then be playing itself.")
        fixture = Fixture(row.round, first, second)
        replaced = zip(seated, (first, second), strict=True)
        references = [new for old, new in replaced if old in were_references]
        again = await host.referee.create_match(settings, fixture, seed, references)
        await again.ended.wait()
        last = attempts[-1]
        if isinstance(last.ending, Void):
            raise HostError(f"The rerun was void. {last.ending.cause}")
        match = (await store.read(queries.get_match, GetMatchRequest(id=last.id))).match
        logs = (await store.read(queries.get_match_logs, GetMatchLogsRequest(id=last.id))).logs
    match.id, match.tournament_id = row.id, row.tournament_id
    return match, list(logs)


def _confinement_of(version: Version, program: Program | None, trust: Trust) -> Confinement:
    """A stand-in is confined as the code that it replaces would be."""
    if not program or not program.command:
        return UNCONFINED
    return Confinement.of_program(trust.applied(version.agent, program))


def comparison(stored: Match, again: Match) -> str:
    before, after = ([move.text for move in match.moves] for match in (stored, again))
    ends = {(match.outcome.result, match.outcome.reason) for match in (stored, again)}
    if before == after and len(ends) == 1:
        return "The rerun went as the stored match did."
    shared = sum(1 for _ in takewhile(bool, map(operator.eq, before, after)))
    differs = f"The rerun first differs from the stored match at ply {shared + 1}."
    if (stored.first_version, stored.second_version) != (again.first_version, again.second_version):
        return differs
    return (
        f"{differs} Unchanged code does so only if it goes by the clock, or by something "
        "outside its own files."
    )


def _stand_ins(texts: Sequence[str], seated: list[Version]) -> dict[Version, LocalSpec]:
    specs = {}
    for spec in map(parse_agent, texts):
        fitting = [version for version in seated if version.agent == spec.name]
        if not fitting or not isinstance(spec, LocalSpec):
            names = " or ".join(version.agent for version in seated)
            raise Refusal(f"A stand-in is code under the name of {names}, as in NAME=mine.py.")
        specs[max(fitting, key=lambda version: version.id)] = spec
    for version in seated:
        if not version.is_local and version not in specs:
            raise Refusal(
                f"{version.agent} connected by itself, so its code is not stored. "
                f"Give it with --agent {version.agent}=FILE."
            )
    return specs
