"""Checks the exact figures of `study suboptimal` by refereed matches."""

import math
from statistics import fmean, pstdev
from typing import Any

from plyground_agents.spec.kinds import LocalSpec
from plyground_agents.spec.parsing import parse_agent
from plyground_agents.studies import suboptimal
from plyground_app.analysis.settings import SuboptimalSettings
from plyground_app.analysis.studies import SuboptimalRow, SuboptimalStudy
from plyground_app.events import progress
from plyground_app.hosting.entrants import install
from plyground_app.hosting.referees import scratch_host
from plyground_app.inputs.game_files import open_game
from plyground_common.errors import HostError
from plyground_games import SEATS, Game
from plyground_games.outcomes import Outcome
from plyground_server.launch.trust import Trust
from plyground_server.records import Attempt
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Capacity, TournamentSettings

_Z_95 = 1.96
_Z_AGREES = 3.3  # One figure in a thousand is further off by chance.


async def add_observations(study: SuboptimalStudy, settings: SuboptimalSettings) -> None:
    """Play each row's matches through the referee, and record their mean utility in the row."""
    game, seed = open_game(settings.game), Seed.from_text(settings.seed)
    tournament = TournamentSettings.of(
        game=game.spec, rounds=settings.matches, opening_plies=0, move_time=3600.0
    )
    rows = {(row.epsilon, row.agent, row.seat): row for row in study.rows}
    capacity = Capacity(concurrency=64, slots=64, max_processes=4)
    with progress("Refereeing", settings.matches * len(rows)) as advance:
        async with scratch_host(capacity, Trust()) as host:
            attempts: list[Attempt] = []
            host.referee.listeners += [attempts.append, lambda _: advance(1)]
            for e, agent in dict.fromkeys((row.epsilon, row.agent) for row in study.rows):
                texts = [suboptimal.players(e)[agent], f"suboptimal-min:exact=yes,epsilon={e}"]
                specs = map(parse_agent, texts)
                field = [await install(host, s) for s in specs if isinstance(s, LocalSpec)]
                attempts.clear()
                running = await host.referee.create(tournament, field, seed)
                await running.ended.wait()
                for seat in SEATS:
                    own = [_outcome(a) for a in attempts if a.fixture.seated[seat] == field[0]]
                    utilities = [outcome.utilities[seat] for outcome in own]
                    _observe(rows[e, agent, seat.name.lower()], utilities, game)


def _outcome(attempt: Attempt) -> Outcome:
    ending = attempt.ending
    if isinstance(ending, Outcome) and not ending.at_fault:
        return ending
    why = ending.detail if isinstance(ending, Outcome) else ending.cause
    raise HostError(f"A match of the study was not played out. {why}")


def _observe(row: SuboptimalRow, utilities: list[float], game: Game[Any]) -> None:
    row.matches, row.observed = len(utilities), fmean(utilities)
    # A rare result may not have come up at all, so the error is at least one match's effect.
    one_match = (game.traits.max_utility - game.traits.min_utility) / 2 / row.matches
    error = math.hypot(pstdev(utilities) / math.sqrt(row.matches), one_match)
    row.margin = _Z_95 * error
    row.agrees = abs(row.observed - row.expected) <= _Z_AGREES * error
