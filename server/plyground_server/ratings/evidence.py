"""Results as arrays, whether they come from a tournament's totals or from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground_server.ratings.totals import Played, Record, Repeats, Totals

Array = NDArray[np.float64]
Indexes = NDArray[np.int64]


class Comparisons(NamedTuple):
    """Pairwise results: a row for each two seats of a match that are rated together."""

    match: Indexes
    one_seat: Indexes
    other_seat: Indexes
    one: Indexes  # The player in `one_seat`.
    other: Indexes
    score: Array  # Of `one`.


@dataclass(frozen=True)
class Evidence:
    """Kinds of rotation, and their matches. Players are numbered from 0."""

    players: int
    # A row for each kind of rotation: its players, and how often it occurred.
    members: Indexes
    count: Array
    # A row for each match of those, as in `totals.Played`. A utility that does not count is NaN.
    rotation: Indexes
    slots: Indexes
    places: Indexes
    utilities: Array
    # For a group of players, how many of its matches only repeat another, move for move.
    repeats: Mapping[tuple[int, ...], int] = field(default_factory=dict)

    @property
    def seats(self) -> int:
        return int(self.members.shape[1])

    @property
    def matches(self) -> int:
        return int(self.count[self.rotation].sum())

    @cached_property
    def seated(self) -> Indexes:
        """The player in each seat of each match."""
        return self.members[self.rotation[:, None], self.slots]

    @cached_property
    def comparisons(self) -> Comparisons:
        """The arrays for what `totals.Played.scores` yields."""
        ones, others = np.triu_indices(self.seats, 1)
        own, theirs = self.places[:, ones], self.places[:, others]
        have_left = (own == self.seats) & (theirs == self.seats)
        is_rated = (self.slots[:, ones] != self.slots[:, others]) & ~have_left
        match, column = np.nonzero(is_rated)
        score = (np.sign(theirs - own)[is_rated] + 1) / 2
        one, other = self.seated[:, ones][is_rated], self.seated[:, others][is_rated]
        return Comparisons(match, ones[column], others[column], one, other, score)

    @cached_property
    def won(self) -> Array:
        """How often each player was placed ahead of each other player."""
        score = self.comparisons.score
        return self._by_pairing(score == 1) + self._by_pairing(score == 0).T

    @cached_property
    def drawn(self) -> Array:
        draws = self._by_pairing(self.comparisons.score == 0.5)
        return draws + draws.T

    @cached_property
    def met(self) -> Array:
        return self.won + self.won.T + self.drawn

    def scores(self) -> Array:
        """Each player's share of the points of its pairwise results. NaN if it has none."""
        met = self.met.sum(axis=1)
        scores: Array = (self.won + self.drawn / 2).sum(axis=1) / np.where(met > 0, met, np.nan)
        return scores

    def records(self) -> list[Record]:
        return [Record(*record) for record in self._endings.sum(axis=1).tolist()]

    def records_by_seat(self) -> list[list[Record]]:
        return [[Record(*record) for record in by_seat] for by_seat in self._endings.tolist()]

    @cached_property
    def _endings(self) -> Indexes:
        """Wins, draws and losses, by player and seat. A draw is a first place that is shared."""
        is_first = self.places == 1
        firsts = is_first.sum(axis=1, keepdims=True)
        times = self.count[self.rotation, None]
        kinds = (is_first & (firsts == 1), is_first & (firsts > 1), ~is_first & (firsts > 0))
        seat, shape = np.arange(self.seats), (self.players, self.seats)
        sums = [add_up_matrix(self.seated, seat, times * kind, shape) for kind in kinds]
        return np.stack(sums, axis=2).astype(np.int64)

    @cached_property
    def group_labels(self) -> Indexes:
        """Number the groups of players: of each kind of rotation, and then of `repeats`."""
        repeated = np.array(list(self.repeats), dtype=np.int64).reshape(-1, self.seats)
        labels = np.zeros(len(self.members) + len(repeated), dtype=np.int64)
        for column in np.sort(np.concatenate([self.members, repeated])).T:
            labels = np.unique(labels * self.players + column, return_inverse=True)[1]
        return labels

    def distinct_share(self) -> Array:
        """For each kind of rotation, the share of its group's rated matches that are distinct."""
        if not self.repeats:
            return np.ones(len(self.members))
        labels, repeated = np.split(self.group_labels, [len(self.members)])
        size = len(self.group_labels)
        is_rated = (self.places == 1).any(axis=1)
        rated = add_up(labels[self.rotation], self.count[self.rotation] * is_rated, size)
        repeats = add_up(repeated, np.array(list(self.repeats.values()), dtype=float), size)
        share: Array = 1 - repeats[labels] / rated[labels].clip(1)
        return share

    def _by_pairing(self, is_counted: NDArray[np.bool_]) -> Array:
        rows = self.comparisons
        times = self.count[self.rotation[rows.match]] * is_counted
        return add_up_matrix(rows.one, rows.other, times, (self.players, self.players))


def evidence_of(versions: Sequence[int], seats: int, totals: Totals, repeats: Repeats) -> Evidence:
    """Convert totals to arrays. A player's number is its index in `versions`."""
    number = {version: i for i, version in enumerate(versions)}.__getitem__
    kinds: dict[Played, int] = {}  # Most matches have the same figures as many others.
    rows = [kinds.setdefault(match, len(kinds)) for each in totals for match in each.matches]
    figures = np.array(list(kinds), dtype=float).reshape(-1, len(Played._fields), seats)[rows]
    members = map(number, chain.from_iterable(each.members for each in totals))
    return Evidence(
        len(versions),
        members=np.fromiter(members, dtype=np.int64).reshape(-1, seats),
        count=np.fromiter(totals.values(), dtype=float),
        rotation=np.repeat(np.arange(len(totals)), [len(each.matches) for each in totals]),
        slots=figures[:, 0].astype(np.int64),
        places=figures[:, 1].astype(np.int64),
        utilities=figures[:, 2],
        repeats={tuple(map(number, ids)): n for ids, n in repeats.items() if n},
    )


def evidence_of_duels(
    players: int,
    seated: Indexes,
    score: Array,
    pair: Indexes,
    repeats: Mapping[tuple[int, ...], int],
) -> Evidence:
    """Convert matches of two seats: their players, the first's score, and their pair's number."""
    members = np.zeros((pair.max(initial=-1) + 1, 2), dtype=np.int64)
    members[pair] = np.sort(seated)
    slots = (seated > seated[:, ::-1]).astype(np.int64)
    places = 1 + np.column_stack([score == 0, score == 1])
    utilities = np.full(seated.shape, np.nan)
    return Evidence(
        players, members, np.ones(len(members)), pair, slots, places, utilities, repeats
    )


def add_up(indexes: Indexes, amounts: Array, size: int) -> Array:
    """Sum the amounts by their indexes. Both arrays have the same shape."""
    return np.bincount(indexes.ravel(), amounts.ravel(), size).astype(float, copy=False)


def add_up_matrix(rows: Indexes, columns: Indexes, amounts: Array, shape: tuple[int, int]) -> Array:
    return add_up(rows * shape[1] + columns, amounts, shape[0] * shape[1]).reshape(shape)


def add_up_squares(indexes: Indexes, values: Array, weights: Array, size: int) -> Array:
    """Sum the weighted outer squares of sparse vectors: a row of `values` at a row of `indexes`."""
    total = np.zeros((size, size))
    for index, value in zip(indexes.T, values.T, strict=True):
        amounts = (value * weights)[:, None] * values
        total += add_up_matrix(index[:, None], indexes, amounts, (size, size))
    return total
