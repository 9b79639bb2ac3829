"""How often `compare` errs with its defaults, over more tests than the suite has time for."""

import itertools
import random
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean

from benchmarks.figures import Figure
from plyground_games import SEATS, Traits
from plyground_games.outcomes import Outcome
from plyground_server.ratings.comparison import ComparedMatch, Comparison, Verdict
from plyground_server.settings import Hypotheses

TESTS = 20_000
_FIRST_WINS, _SECOND_WINS = (Outcome.of(Traits(max_moves=1), (u, -u)) for u in (1, -1))
_DEFAULTS = Hypotheses()


def measure() -> Iterator[Figure]:
    cases = [
        (_DEFAULTS.elo0, Verdict.STRONGER, _DEFAULTS.alpha),
        (_DEFAULTS.elo1, Verdict.NOT_STRONGER, _DEFAULTS.beta),
    ]
    with ProcessPoolExecutor() as pool:
        for lead, mistake, stated in cases:
            tests = list(pool.map(_simulate, [lead] * TESTS, range(TESTS), chunksize=500))
            rate = fmean(verdict is mistake for verdict, _, _ in tests)
            yield Figure(
                f"Say {mistake} of an agent that is {lead:g} Elo ahead, in {TESTS:,} comparisons",
                f"{rate:.2%}, after {fmean(matches for _, matches, _ in tests):.0f} matches",
                f"at most {stated:.0%}",
                rate <= stated,
            )
            coverage = fmean(is_covered for _, _, is_covered in tests)
            yield Figure(
                "Their intervals hold the truth",
                f"{coverage:.1%}",
                "at least 95%",
                coverage >= 0.95,
            )


def _simulate(lead: float, seed: int) -> tuple[Verdict, int, bool]:
    """With no draws, which makes for the longest tests and the most errors."""
    rng, comparison = random.Random(seed), Comparison(_DEFAULTS)
    for match in itertools.takewhile(lambda _: not comparison.is_over, itertools.count(2)):
        is_first, has_won = match % 2 == 0, rng.random() < 1 / (1 + 10 ** (-lead / 400))
        outcome = _FIRST_WINS if is_first == has_won else _SECOND_WINS
        comparison.add(ComparedMatch(match // 2, SEATS[match % 2], outcome, match))
    _, low, high = comparison.elo()
    return comparison.verdict, comparison.matches, low <= lead <= high
