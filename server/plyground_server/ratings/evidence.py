"""Results as arrays, whether they come from a tournament's totals or from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from plyground_server.ratings.totals import Record, Repeats, Totals, count_matches

Array = NDArray[np.float64]
Places = NDArray[np.int64]


@dataclass(frozen=True)
class Evidence:
    """A row for each kind of rated match. Players are numbered from 0."""

    players: int
    first: Places
    second: Places
    score: Array  # The first seat's.
    mate_score: Array  # The first seat's in the other match of its pair. NaN if there is none.
    count: Array
    # For two players, how many of their matches only repeat another, move for move.
    repeats: Mapping[tuple[int, int], int] = field(default_factory=dict)
    unrated: int = 0

    def by_seating(self, amounts: Array | float) -> Array:
        """Adds up an amount for each match, by the player in the first seat and in the second."""
        sums = np.bincount(self._seatings, amounts * self.count, self.players**2)
        return sums.astype(float, copy=False).reshape(self.players, self.players)

    @cached_property
    def _seatings(self) -> Places:
        return self.first * self.players + self.second

    @cached_property
    def played(self) -> Array:
        return self.by_seating(1.0)

    @cached_property
    def points(self) -> Array:
        """The first seat's."""
        return self.by_seating(self.score)

    @cached_property
    def met(self) -> Array:
        return self.played + self.played.T

    @cached_property
    def drawn(self) -> Array:
        draws = self.by_seating((self.score == 0.5) * 1.0)
        return draws + draws.T

    @cached_property
    def won(self) -> Array:
        """By each player against each other, from either seat."""
        return self.points + (self.played - self.points).T - self.drawn / 2

    def records(self) -> list[Record]:
        sums = (self.won.sum(axis=1), self.drawn.sum(axis=1), self.won.sum(axis=0))
        return [Record(*map(int, record)) for record in zip(*sums, strict=True)]

    def distinct_share(self) -> Array:
        """Of each two players' matches."""
        share = np.ones_like(self.met)
        for (one, other), repeats in self.repeats.items():
            share[one, other] = share[other, one] = 1 - repeats / self.met[one, other]
        return share


def evidence_of(versions: Sequence[int], totals: Totals, repeats: Repeats) -> Evidence:
    """Each version is the player of its place in `versions`."""
    place = {version: i for i, version in enumerate(versions)}
    rows = []
    for pair, count in totals.items():
        one, other, (score, mate_score) = place[pair.one], place[pair.other], pair.scores()
        rows += [(one, other, score, mate_score, count), (other, one, mate_score, score, count)]
    table = np.array([row for row in rows if row[2] is not None], dtype=float).reshape(-1, 5)
    return Evidence(
        len(versions),
        first=table[:, 0].astype(np.int64),
        second=table[:, 1].astype(np.int64),
        score=table[:, 2],
        mate_score=table[:, 3],
        count=table[:, 4],
        repeats={(place[one], place[other]): n for (one, other), n in repeats.items() if n},
        unrated=count_matches(totals) - int(table[:, 4].sum()),
    )
