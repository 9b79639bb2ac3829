"""Results as arrays, whether they come from a tournament's totals or from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from plyground_server.ratings.totals import Record, Repeats, Totals, count_matches

Array = NDArray[np.float64]
Indexes = NDArray[np.int64]


@dataclass(frozen=True)
class Evidence:
    """A row for each kind of rated match. Players are numbered from 0."""

    players: int
    first: Indexes
    second: Indexes
    score: Array  # The first seat's score.
    mate_score: Array  # The first seat's score in the pair's other match. NaN if there is none.
    count: Array
    # For two players, how many of their matches only repeat another, move for move.
    repeats: Mapping[tuple[int, int], int] = field(default_factory=dict)
    unrated: int = 0

    def by_seating(self, amounts: Array | float) -> Array:
        """Sum an amount per match into a matrix, indexed by the first and the second player."""
        sums = np.bincount(self._seatings, amounts * self.count, self.players**2)
        return sums.astype(float, copy=False).reshape(self.players, self.players)

    @cached_property
    def _seatings(self) -> Indexes:
        return self.first * self.players + self.second

    @cached_property
    def played(self) -> Array:
        return self.by_seating(1.0)

    @cached_property
    def points(self) -> Array:
        """The first seat's points in each seating."""
        return self.by_seating(self.score)

    @cached_property
    def met(self) -> Array:
        return self.played + self.played.T

    @cached_property
    def drawn(self) -> Array:
        draws = self.by_seating((self.score == 0.5).astype(float))
        return draws + draws.T

    @cached_property
    def won(self) -> Array:
        """The wins of each player against each other player, from either seat."""
        return self.points + (self.played - self.points).T - self.drawn / 2

    def records(self) -> list[Record]:
        sums = (self.won.sum(axis=1), self.drawn.sum(axis=1), self.won.sum(axis=0))
        return [Record(*map(int, record)) for record in zip(*sums, strict=True)]

    def distinct_share(self) -> Array:
        """For each two players, the share of their matches that are not repeats."""
        share = np.ones_like(self.met)
        for (one, other), repeats in self.repeats.items():
            share[one, other] = share[other, one] = 1 - repeats / self.met[one, other]
        return share


def evidence_of(versions: Sequence[int], totals: Totals, repeats: Repeats) -> Evidence:
    """Convert totals to arrays. A player's number is its index in `versions`."""
    index = {version: i for i, version in enumerate(versions)}
    rows = []
    for pair, count in totals.items():
        one, other = index[pair.one], index[pair.other]
        score, mate_score = pair.scores()
        rows += [(one, other, score, mate_score, count), (other, one, mate_score, score, count)]
    table = np.array([row for row in rows if row[2] is not None], dtype=float).reshape(-1, 5)
    return Evidence(
        len(versions),
        first=table[:, 0].astype(np.int64),
        second=table[:, 1].astype(np.int64),
        score=table[:, 2],
        mate_score=table[:, 3],
        count=table[:, 4],
        repeats={(index[one], index[other]): n for (one, other), n in repeats.items() if n},
        unrated=count_matches(totals) - int(table[:, 4].sum()),
    )
