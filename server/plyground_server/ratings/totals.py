"""Counts of results, which are all that a rating needs.

A *rotation* is the matches of one group of versions in one round: they share an opening, and each
version takes each seat once. With two seats, that is a pair. A *pairing* is two versions that meet.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, Self


class Played(NamedTuple):
    """One match of a rotation. Each field has an item for each seat."""

    slots: tuple[int, ...]  # The index of the seat's version in the rotation's `members`.
    places: tuple[int, ...]
    utilities: tuple[float | None, ...]  # None where it does not count: see `counted_utilities`.

    def scores(self) -> Iterator[tuple[int, int, float]]:
        """Yield each two seats that are rated against each other, with the earlier one's score.

        Two seats are not rated if they hold the same version, or if both left the match.
        """
        last = len(self.places)
        for one, other in combinations(range(last), 2):
            own, theirs = self.places[one], self.places[other]
            if self.slots[one] != self.slots[other] and not own == theirs == last:
                yield one, other, 0.5 if own == theirs else float(own < theirs)


class Rotation(NamedTuple):
    """The matches of a rotation that have been played so far."""

    members: tuple[int, ...]  # The versions' ids, sorted. A version may fill several seats.
    matches: tuple[Played, ...]

    @classmethod
    def of(
        cls, matches: Iterable[tuple[Sequence[int], Sequence[int], Sequence[float | None]]]
    ) -> Self:
        """Each match is given as its seats' version ids, places and counted utilities."""
        played = []
        for lineup, places, utilities in matches:
            members = tuple(sorted(lineup))
            played.append(
                Played(tuple(map(members.index, lineup)), tuple(places), tuple(utilities))
            )
        return cls(members, tuple(sorted(played, key=lambda match: match.slots)))


# How often each kind of rotation occurred.
Totals = Counter[Rotation]
# For each group's `members`, how many of its rated matches only repeat another.
Repeats = Counter[tuple[int, ...]]


class Record(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def score(self) -> float | None:
        """The share of the points, or None with no match."""
        return round((self.wins + self.draws / 2) / sum(self), 6) if any(self) else None


def count_matches(totals: Totals) -> int:
    return sum(times * len(rotation.matches) for rotation, times in totals.items())
