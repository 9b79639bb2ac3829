"""How many matches of Pig are saved by sharing dice between a pair's two matches."""

from collections.abc import Iterator
from statistics import fmean, pvariance

from benchmarks.figures import Figure
from plyground_games import Mover, load_game
from plyground_games.untimed_match import UntimedMatch
from plyground_server.identity import Version
from plyground_server.records import Fixture
from plyground_server.schedule.seeds import Seed, Seeding, TournamentSeeds
from plyground_server.settings import TournamentSettings

PAIRS = 5000


def measure() -> Iterator[Figure]:
    """The matches needed for an interval of a given width grow with a pair's score variance."""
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
    """Return the first agent's score in each pair. A version holds at the stake of its id."""
    seeds = TournamentSeeds(
        Seed(b"benchmark", seeding), load_game("pig"), TournamentSettings.of(game="pig"), ()
    )
    one, other = (Version(stake, str(stake), "1") for stake in stakes)
    scores = []
    for round in range(1, PAIRS + 1):
        as_first = _first_wins(seeds, Fixture(round, (one, other)))
        as_second = not _first_wins(seeds, Fixture(round, (other, one)))
        scores.append((as_first + as_second) / 2)
    return scores


def _first_wins(seeds: TournamentSeeds, fixture: Fixture) -> bool:
    match = UntimedMatch(seeds.game, seeds.dice(fixture), keeps_moves=False)
    while not match.outcome:
        position, seat = match.position, match.mover
        has_won = position[seat] + position.at_stake >= position.goal
        holds = has_won or position.at_stake >= fixture.seated[seat].id
        match.play("hold" if holds else "roll")
    return match.outcome.winner is Mover.FIRST
