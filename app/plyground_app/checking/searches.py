"""Adds a check of its search to what `check` has found of each agent."""

import asyncio
import concurrent.futures
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from plyground_agents.analysis.diagnosis.findings import SearchFinding
from plyground_agents.analysis.diagnosis.standards import read_standard
from plyground_agents.spec.kinds import AgentSpec
from plyground_app.checking.findings import AgentCheck
from plyground_app.checking.settings import CheckSettings
from plyground_app.events import notify, progress
from plyground_app.hosting.confinement import Confinement, trust_for
from plyground_app.probing.asking import asking, refuse_isolation, watchable_program
from plyground_app.probing.checks import examine_in_time
from plyground_app.saving import save
from plyground_common.errors import Refusal, SpecError
from plyground_games import Game, load_game
from plyground_server.settings import Limits, count_cores


class Searcher(NamedTuple):
    """An agent whose search is to be checked."""

    found: AgentCheck
    spec: AgentSpec
    confinement: Confinement


def refuse_wrong_search(settings: CheckSettings, game: Game[Any]) -> None:
    if settings.search is not None:
        refuse_isolation(settings)
        read_standard(settings.search, game)


async def check_searches(settings: CheckSettings, searchers: Sequence[Searcher]) -> None:
    """Call this when no match is in play, since judging would slow the referee."""
    semaphore = asyncio.Semaphore(settings.concurrency or count_cores())
    with progress("Checking searches", len(searchers), "agents") as advance:

        async def check(searcher: Searcher) -> None:
            async with semaphore:
                try:
                    searcher.found.add_search(await _examine(settings, searcher))
                except Refusal as error:
                    searcher.found.add_problem("unwatchable", str(error))
            advance(1)

        await asyncio.gather(*map(check, searchers))


async def _examine(settings: CheckSettings, searcher: Searcher) -> SearchFinding:
    found, spec, confinement = searcher
    game, trust = load_game(str(found.game)), trust_for(settings)
    standard = read_standard(str(settings.search), game, settings.strict_ties)
    program = await asyncio.to_thread(watchable_program, spec, confinement, trust)
    # If this task is cancelled, the end of `asking` ends the thread's work.
    with (
        concurrent.futures.ThreadPoolExecutor(1) as thread,
        asking(spec.name, program, game, trust, settings.part(Limits)) as ask,
    ):
        return await asyncio.wrap_future(thread.submit(examine_in_time, game, standard, ask))


def refuse_wrong_picture(path: Path, settings: CheckSettings) -> None:
    if settings.search is None or settings.submissions or len(settings.agents) != 1:
        raise SpecError("--output saves the trees of one agent's check, with --search.")
    if path.suffix.lower() != ".svg":
        raise SpecError("The trees are saved as SVG, so end the file's name with .svg.")


def save_picture(path: Path, found: AgentCheck) -> None:
    if found.picture:
        save(path, found.picture)
    else:
        notify(f"There are no trees to draw, so {path} was not written.")
