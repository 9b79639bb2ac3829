"""Adds a check of its search to what `check` has found of each agent."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from plyground_agents.analysis.diagnosis.standards import read_standard
from plyground_agents.spec.kinds import AgentSpec
from plyground_app.checking.findings import AgentCheck
from plyground_app.checking.settings import CheckSettings
from plyground_app.events import notify, progress
from plyground_app.hosting.confinement import Confinement, trust_for
from plyground_app.probing.asking import refuse_isolation, watchable_program
from plyground_app.probing.workers import SearchWorker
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
    """Call this when no match is in play, since it takes every core."""
    by_game: defaultdict[str, list[Searcher]] = defaultdict(list)
    for searcher in searchers:
        by_game[str(searcher.found.game)].append(searcher)
    at_once = min(settings.launched_matches, count_cores())
    with progress("Checking searches", len(searchers), "agents") as advance:
        for spec, of_game in by_game.items():
            game, waiting = load_game(spec), iter(of_game)
            await asyncio.gather(*(_work(settings, game, waiting, advance) for _ in range(at_once)))


async def _work(
    settings: CheckSettings,
    game: Game[Any],
    waiting: Iterator[Searcher],
    advance: Callable[[int], None],
) -> None:
    """Check one waiting agent after another, in one worker process."""
    trust = trust_for(settings)
    async with contextlib.aclosing(SearchWorker(game, trust, settings.part(Limits))) as worker:
        for found, spec, confinement in waiting:
            try:
                standard = read_standard(str(settings.search), game, settings.strict_ties)
                program = await asyncio.to_thread(watchable_program, spec, confinement, trust)
            except Refusal as error:
                found.add_problem("unwatchable", str(error))
            else:
                found.add_search(await worker.check(spec.name, program, standard))
            advance(1)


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
