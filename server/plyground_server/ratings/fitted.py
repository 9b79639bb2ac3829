"""The results of a fit. Stored ratings are read into these classes too, without NumPy."""

from dataclasses import dataclass
from typing import NamedTuple

from plyground_server.ratings.totals import Record


class MeanUtility(NamedTuple):
    mean: float
    margin: float | None  # Half of the 95% interval. None after only one rotation.
    superiority: float | None  # The probability that the true mean is above the next player's.
    best_place: int | None = None  # The ends of the 95% interval of its place.
    worst_place: int | None = None


@dataclass(frozen=True)
class Rating:
    elo: float
    low: float  # The ends of the 95% interval.
    high: float
    record: Record
    by_seat: list[Record]
    # Group and tier count from 1, in the order of the ranking, and are 0 with no rated match.
    group: int
    tier: int
    superiority: float | None  # The probability of being stronger than the next in the group.
    score: float | None  # The share of the points of its pairwise results.
    utility: MeanUtility | None = None
    best_place: int | None = None  # The ends of the 95% interval of its place.
    worst_place: int | None = None

    @property
    def is_bound(self) -> bool:
        """Whether it took all of the points or none, so that its rating is limited on one side."""
        return self.score in (0, 1)


@dataclass(frozen=True)
class Ratings:
    by_version: dict[int, Rating]  # Group by group, the strongest first.
    seat_advantages: list[float]  # Each seat's over the last seat, in Elo.
    matches: int
    distinct_matches: int
    circle: list[int]
    spread: float | None = None  # Of a normal prior, in Elo, if one was used. It is not stored.
