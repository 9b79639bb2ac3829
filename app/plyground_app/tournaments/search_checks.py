"""Checks the search of each of a class's agents that has no finding yet, and stores the finding."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

from sqlalchemy.orm import Session

from plyground_agents.analysis.diagnosis.findings import SearchFinding
from plyground_agents.analysis.diagnosis.standards import Standard, read_standard
from plyground_app.events import progress, warn
from plyground_app.marking.platforms.recipients import some
from plyground_common.errors import HostError
from plyground_games import load_game
from plyground_server.identity import Version
from plyground_server.queries.marks import MarkedTournament
from plyground_server.referee.referee import Referee
from plyground_server.referee.tournament import Tournament
from plyground_server.settings import Capacity, Limits, count_cores
from plyground_server.store import agents, search_findings, tournaments
from plyground_server.store.search_findings import SearchCheck
from plyground_server.store.threads import Store

if TYPE_CHECKING:
    from plyground_app.probing.workers import SearchWorker

_NOT_WATCHABLE = "Everything. Only an agent that Plyground runs from Python code can be watched."


async def check_searches(referee: Referee, tournament: Tournament, capacity: Capacity) -> int:
    """Return how many checks failed through no fault of the agent. `resume` tries those again."""
    store, settings = referee.store, tournament.settings
    missing = await store.read(_missing_checks, tournament.id)
    if not missing:
        return 0
    from plyground_app.probing.workers import SearchWorker  # It is slow to import.

    game, waiting = load_game(settings.game), iter(missing.items())
    unchecked: defaultdict[str, list[str]] = defaultdict(list)  # Names, by the error's message.

    async def work(advance: Callable[[int], None]) -> None:
        worker = SearchWorker(game, referee.programs.trust, settings.part(Limits))
        async with contextlib.aclosing(worker):
            for version, check in waiting:
                standard = read_standard(check.search, game, check.has_strict_ties)
                try:
                    finding = await _finding(store, worker, version, standard)
                except HostError as error:
                    unchecked[str(error)].append(version.agent)
                else:
                    await store.write(search_findings.add, check, asdict(finding))
                advance(1)

    with progress("Checking searches", len(missing), "agents") as advance:
        at_once = min(capacity.launched_matches, count_cores())
        await asyncio.gather(*(work(advance) for _ in range(at_once)))
    for message, names in unchecked.items():
        warn(f"the search of {some(names)} could not be checked. {message}")
    return sum(map(len, unchecked.values()))


def _missing_checks(session: Session, id: int) -> dict[Version, SearchCheck]:
    row = tournaments.find(session, id)
    return MarkedTournament(session, row).missing_search_checks() if row.search else {}


async def _finding(
    store: Store, worker: "SearchWorker", version: Version, standard: Standard
) -> SearchFinding:
    program = await store.read(agents.load_program, version) if version.is_local else None
    if program and program.kind in ("python", "built-in"):
        return await worker.check(version.agent, program, standard)
    return SearchFinding(
        search=standard.text, positions=0, was_watched=False, left_out=[_NOT_WATCHABLE]
    )
