"""Results boiled down to all that a rating needs: how each pairing's pairs went."""

from collections import Counter
from typing import NamedTuple

from plyground_games.outcomes import Result

FIRSTS_SCORE: dict[Result | None, float] = {
    Result.FIRST_WINS: 1.0,
    Result.DRAW: 0.5,
    Result.SECOND_WINS: 0.0,
}


class Pair(NamedTuple):
    """Two matches from one opening, between two versions given by id.

    A result is None until that match has been played.
    """

    one: int
    other: int
    one_first: Result | None
    other_first: Result | None

    def scores(self) -> tuple[float | None, float | None]:
        """What the first seat scored in each. None where it is not rated."""
        return FIRSTS_SCORE.get(self.one_first), FIRSTS_SCORE.get(self.other_first)


# How often each kind of pair occurred.
Totals = Counter[Pair]
# For each pairing, how many of its rated matches only repeat another.
Repeats = Counter[tuple[int, int]]


class Record(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def score(self) -> float | None:
        """Its share of the points."""
        return round((self.wins + self.draws / 2) / sum(self), 6) if any(self) else None

    @property
    def is_one_sided(self) -> bool:
        """Whether it took all of the points or none."""
        return not self.draws and bool(self.wins) != bool(self.losses)


def count_matches(totals: Totals) -> int:
    return sum(n * (bool(pair.one_first) + bool(pair.other_first)) for pair, n in totals.items())


def records_by_opponent(totals: Totals) -> dict[tuple[int, int], Record]:
    """Each version's record against each that it has met, over both seats."""
    counts: Counter[tuple[int, int, float]] = Counter()
    for pair, n in totals.items():
        seatings = [(pair.one, pair.other), (pair.other, pair.one)]
        for (first, second), score in zip(seatings, pair.scores(), strict=True):
            if score is not None:
                counts[first, second, score] += n
                counts[second, first, 1 - score] += n
    return {
        (a, b): Record(counts[a, b, 1], counts[a, b, 0.5], counts[a, b, 0]) for a, b, _ in counts
    }
