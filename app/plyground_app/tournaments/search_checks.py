"""Checks the search of each of a class's agents that has no finding yet, and stores the finding."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict

from sqlalchemy.orm import Session

from plyground_agents.analysis.diagnosis.findings import SearchFinding
from plyground_agents.analysis.diagnosis.standards import read_standard
from plyground_app.events import progress, warn
from plyground_app.probing.checks import check_search
from plyground_common.errors import HostError
from plyground_games import load_game
from plyground_server.identity import Version
from plyground_server.queries.marks import MarkedTournament
from plyground_server.referee.referee import Referee
from plyground_server.referee.tournament import Tournament
from plyground_server.settings import Capacity, TournamentSettings, count_cores
from plyground_server.store import agents, search_findings, tournaments
from plyground_server.store.search_findings import SearchCheck


async def check_searches(referee: Referee, tournament: Tournament, capacity: Capacity) -> int:
    """Return how many checks the machine spoiled. They have no finding, so `resume` tries again."""
    missing = await referee.store.read(_missing_checks, tournament.id)
    if not missing:
        return 0
    at_once = min(capacity.launched_matches, count_cores())
    waiting, spoiled = iter(missing.items()), 0

    async def work(advance: Callable[[int], None]) -> None:
        nonlocal spoiled
        for version, check in waiting:
            try:
                finding = await _finding(referee, version, check, tournament.settings)
            except HostError as error:
                warn(f"the search of {version.agent} could not be checked. {error}")
                spoiled += 1
            else:
                await referee.store.write(search_findings.add, check, asdict(finding))
            advance(1)

    with progress("Checking searches", len(missing), "agents") as advance:
        await asyncio.gather(*(work(advance) for _ in range(at_once)))
    return spoiled


def _missing_checks(session: Session, id: int) -> dict[Version, SearchCheck]:
    return MarkedTournament(session, tournaments.find(session, id)).missing_search_checks()


async def _finding(
    referee: Referee, version: Version, check: SearchCheck, settings: TournamentSettings
) -> SearchFinding:
    game = load_game(settings.game)
    standard = read_standard(check.search, game, check.has_strict_ties)
    program = await referee.store.read(agents.load_program, version)
    trust = referee.programs.trust
    return await check_search(version.agent, program, game, standard, trust, settings)
