"""Counts of results, which are all that a rating needs.

A pairing is two versions that meet. A pair is their two matches from one opening, one in each seat.
"""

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
        """The first seat's score in each match, or None for a match that is not rated."""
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
        """The share of the points, or None with no match."""
        return round((self.wins + self.draws / 2) / sum(self), 6) if any(self) else None

    @property
    def is_one_sided(self) -> bool:
        """Whether every match was won, or every match was lost."""
        return not self.draws and bool(self.wins) != bool(self.losses)


def count_matches(totals: Totals) -> int:
    return sum(
        times
        for pair, times in totals.items()
        for result in (pair.one_first, pair.other_first)
        if result is not None
    )
