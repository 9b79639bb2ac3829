"""How many matches of Pig it saves that a pair's two matches share their dice."""

import math
from collections.abc import Iterator
from statistics import fmean, pvariance

from benchmarks.figures import Figure
from plyground_games import SEATS, load_game
from plyground_games.clock import Clock
from plyground_games.match import Match
from plyground_games.outcomes import Outcome, Result
from plyground_server.identity import Version
from plyground_server.records import Fixture
from plyground_server.schedule.seeds import Seed, Seeding, TournamentSeeds
from plyground_server.settings import TournamentSettings

PAIRS = 5000


def measure() -> Iterator[Figure]:
    """The matches that an interval of some width needs go by the variance of a pair's score."""
    for stakes in [(20, 22), (20, 25), (20, 10)]:
        apart, shared = (_pairs(stakes, way) for way in (Seeding.BY_MATCH, Seeding.SHARED))
        ratio = pvariance(shared) / pvariance(apart)
        yield Figure(
            "Holding at {} against holding at {}, in {:,} pairs".format(*stakes, PAIRS),
            f"scores of {fmean(shared):.1%} with shared dice and {fmean(apart):.1%} without; "
            f"{1 - ratio:.0%} fewer matches for the same interval",
            "fewer",
            ratio < 1,
        )


def _pairs(stakes: tuple[int, int], seeding: Seeding) -> list[float]:
    """The first agent's share of each pair. A version's id is the stake at which it holds."""
    luck = TournamentSeeds(
        Seed(b"benchmark", seeding), load_game("pig"), TournamentSettings.of(game="pig"), ()
    )
    one, other = (Version(stake, str(stake), "1") for stake in stakes)
    scores = []
    for round in range(1, PAIRS + 1):
        as_first = _first_wins(luck, Fixture(round, one, other))
        as_second = not _first_wins(luck, Fixture(round, other, one))
        scores.append((as_first + as_second) / 2)
    return scores


def _first_wins(luck: TournamentSeeds, fixture: Fixture) -> bool:
    endless = Clock(math.inf, math.inf, 0)
    match = Match(luck.game, list, luck.dice(fixture), endless, math.inf, lambda: 0.0)
    for seat in SEATS:
        match.ready(seat)
    while prompt := match.prompt:
        position = luck.game.restore(prompt.state)
        has_won = position[prompt.seat] + position.at_stake >= position.goal
        holds = has_won or position.at_stake >= (fixture.first, fixture.second)[prompt.seat].id
        match.reply(prompt.seat, prompt.number, "hold" if holds else "roll", None, 0.0)
    return isinstance(match.ending, Outcome) and match.ending.result is Result.FIRST_WINS
