"""Holds the exact figures against an opponent that errs to refereed matches."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from statistics import fmean, pstdev
from typing import Any

from plyground_agents.spec.kinds import LocalSpec
from plyground_agents.spec.parsing import parse_agent
from plyground_agents.studies import suboptimal
from plyground_app.hosting.entrants import install
from plyground_app.hosting.referees import scratch_host
from plyground_common.errors import HostError
from plyground_games import SEATS, Game, Mover
from plyground_games.outcomes import Outcome
from plyground_server.launch.trust import Trust
from plyground_server.records import Attempt
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Capacity, TournamentSettings

Row = dict[str, Any]

_Z_95 = 1.96
_Z_AGREES = 3.3  # One figure in a thousand is further off by chance.


def exact_rows(game: Game[Any], epsilons: Sequence[float]) -> tuple[list[Row], list[Row]]:
    """The figures with the right model, and those with each model against each opponent."""
    expect = suboptimal.Expectations(game).of
    rows = [
        {"epsilon": e, "agent": agent, "seat": seat.name.lower(), "expected": expect(text, seat, e)}
        for e, seat in product(epsilons, SEATS)
        for agent, text in _players(e).items()
    ]
    wrong = [
        {
            "assumed": assumed,
            "epsilon": e,
            "seat": seat.name.lower(),
            "expected": expect(suboptimal.expectimax_player(assumed), seat, e),
        }
        for seat, assumed, e in product(SEATS, epsilons, epsilons)
    ]
    return [row | _observation(row, [], game) for row in rows], wrong


async def referee(
    game: Game[Any], rows: list[Row], matches: int, seed: str, advance: Callable[[int], None]
) -> None:
    """Fills in what each row's agent gets in so many matches."""
    settings = TournamentSettings.of(
        game=game.spec, rounds=matches, opening_plies=0, move_time=3600.0
    )
    async with scratch_host(Capacity(concurrency=64, slots=64, max_processes=4), Trust()) as host:
        attempts: list[Attempt] = []
        host.referee.listeners += [attempts.append, lambda _: advance(1)]
        for e, agent in dict.fromkeys((row["epsilon"], row["agent"]) for row in rows):
            specs = map(parse_agent, [_players(e)[agent], suboptimal.fallible_player(e)])
            field = [await install(host, spec) for spec in specs if isinstance(spec, LocalSpec)]
            attempts.clear()
            await (await host.referee.create(settings, field, Seed.from_text(seed))).ended.wait()
            for row in [row for row in rows if (row["epsilon"], row["agent"]) == (e, agent)]:
                seat = Mover[row["seat"].upper()]
                own = [_outcome(a) for a in attempts if a.fixture[1 + seat] == field[0]]
                row |= _observation(row, [outcome.utilities[seat] for outcome in own], game)


def _players(epsilon: float) -> dict[str, str]:
    return {
        "minimax": suboptimal.minimax_player(),
        "expectimax": suboptimal.expectimax_player(epsilon),
    }


def _outcome(attempt: Attempt) -> Outcome:
    ending = attempt.ending
    if isinstance(ending, Outcome) and not ending.at_fault:
        return ending
    why = ending.detail if isinstance(ending, Outcome) else ending.cause
    raise HostError(f"A match of the study was not played out. {why}")


def _observation(row: Row, utilities: list[float], game: Game[Any]) -> Row:
    if not utilities:
        return {"matches": 0, "observed": None, "margin": None, "agrees": None}
    # A rare result may not have come up at all, so the error is never less than one match's worth.
    reach = (game.traits.max_utility - game.traits.min_utility) / 2
    error = math.hypot(pstdev(utilities) / math.sqrt(len(utilities)), reach / len(utilities))
    observed = fmean(utilities)
    agrees = abs(observed - row["expected"]) <= _Z_AGREES * error
    return {
        "matches": len(utilities),
        "observed": observed,
        "margin": _Z_95 * error,
        "agrees": agrees,
    }
