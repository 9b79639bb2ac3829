"""Results boiled down to all that a rating needs: how each pairing's pairs went."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from plyground_server.records import Result

_FIRSTS_SCORE = {Result.FIRST_WINS: 1.0, Result.DRAW: 0.5, Result.SECOND_WINS: 0.0}


class Pair(NamedTuple):
    """Two matches from one opening, between two versions given by id.

    A result is None until that match has been played.
    """

    one: int
    other: int
    one_first: Result | None
    other_first: Result | None

    def scores(self) -> tuple[float | None, float | None]:
        """What `one` scored in the first seat and in the second. None where it is not rated."""
        return (
            _FIRSTS_SCORE.get(self.one_first) if self.one_first else None,
            1 - _FIRSTS_SCORE[self.other_first] if self.other_first in _FIRSTS_SCORE else None,
        )


# How often each kind of pair occurred.
Totals = Counter[Pair]


class Record(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0


def count_matches(totals: Totals) -> int:
    return sum(n * (bool(pair.one_first) + bool(pair.other_first)) for pair, n in totals.items())


def records_by_opponent(totals: Totals) -> dict[tuple[int, int], Record]:
    """Each version's record against each that it has met, over both seats."""
    counts: Counter[tuple[int, int, float]] = Counter()
    for version, opponent, score, n in _scores(totals):
        counts[version, opponent, score] += n
    return {
        (a, b): Record(counts[a, b, 1], counts[a, b, 0.5], counts[a, b, 0]) for a, b, _ in counts
    }


def records(totals: Totals) -> dict[int, Record]:
    """The record of each version that has a rated match."""
    counts: Counter[tuple[int, float]] = Counter()
    for version, _, score, n in _scores(totals):
        counts[version, score] += n
    return {a: Record(counts[a, 1], counts[a, 0.5], counts[a, 0]) for a, _ in counts}


def _scores(totals: Totals) -> Iterator[tuple[int, int, float, int]]:
    for pair, n in totals.items():
        for score in pair.scores():
            if score is not None:
                yield pair.one, pair.other, score, n
                yield pair.other, pair.one, 1 - score, n
