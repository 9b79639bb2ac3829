"""Each player's mean utility, with a 95% interval.

The mean is taken within each group that a player met, and the groups are then weighted by their
matches. So a match whose utility does not count, after another seat's forfeit, is worth what that
group's other matches were, and nobody gains from a hard opponent's crashes. If none of them counts,
it is worth what others earned against that opponent, but no more than the player's own mean.
"""

import math
from collections.abc import Collection, Sequence
from statistics import NormalDist

import numpy as np

from plyground_server.ratings.evidence import (
    Array,
    Evidence,
    add_up,
    add_up_matrix,
    add_up_squares,
)
from plyground_server.ratings.fitted import MeanUtility
from plyground_server.ratings.places import likely_places
from plyground_server.ratings.scale import Z_95, t_95


def mean_utilities(
    ids: Sequence[int], evidence: Evidence, hidden: Collection[int]
) -> dict[int, MeanUtility]:
    """The players whose utility has counted, the highest first. The order of `ids` breaks ties."""
    cells = _Cells(evidence)
    covariance = add_up_squares(evidence.members, cells.errors, evidence.count, evidence.players)
    freedom, means = cells.degrees_of_freedom(), cells.player_means
    order = sorted(
        np.flatnonzero(cells.player_matches).tolist(), key=lambda one: -round(means[one], 9)
    )
    listed = [one for one in order if ids[one] not in hidden]
    places, found = {}, {}
    if listed and freedom[listed].all():
        widths = np.array([t_95(each) for each in freedom[listed]]) / Z_95
        widened = covariance[np.ix_(listed, listed)] * np.outer(widths, widths)
        places = dict(zip(listed, likely_places(means[listed], widened), strict=True))
    for one, below in zip(order, [*order[1:], None], strict=False):
        margin = superiority = None
        if freedom[one]:
            margin = t_95(freedom[one]) * math.sqrt(covariance[one, one])
        if below is not None and freedom[one] and freedom[below]:
            variance = covariance[one, one] + covariance[below, below] - 2 * covariance[one, below]
            lead = round(means[one] - means[below], 9)
            superiority = NormalDist().cdf(lead / math.sqrt(max(variance, 1e-18)))
        found[ids[one]] = MeanUtility(float(means[one]), margin, superiority, *places.get(one, ()))
    return found


class _Cells:
    """A cell is one player's results in one group."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, shape = evidence, evidence.members.shape
        labels = evidence.group_labels[: len(evidence.members)]
        self._cell = labels[:, None] * evidence.seats + np.arange(evidence.seats)
        self._player = np.zeros(self._cell.max(initial=-1) + 1, dtype=np.int64)
        self._player[self._cell] = evidence.members

        def by_member(amounts: Array) -> Array:
            return add_up_matrix(evidence.rotation[:, None], evidence.slots, amounts, shape)

        earned = by_member(np.nan_to_num(evidence.utilities))
        counted = by_member(np.isfinite(evidence.utilities).astype(float))
        cell_counted = self._by_cell(counted)
        cell_means = self._by_cell(earned) / cell_counted.clip(1)
        seated = self._by_cell(by_member(np.ones_like(evidence.utilities)))
        stand_ins = self._stand_ins(cell_means, seated * (cell_counted > 0))
        cell_means = np.where(cell_counted > 0, cell_means, np.nan_to_num(stand_ins))
        matches = seated * ((cell_counted > 0) | np.isfinite(stand_ins))
        self.player_matches = self._by_player(matches)
        self.player_means = self._by_player(matches * cell_means) / self.player_matches.clip(1)

        # Differences between groups are part of the field, and no error. But a group that has met
        # only once shows no spread of its own, so its result is measured from the player's mean.
        self._rotations = rotations = self._by_cell((counted > 0).astype(float))
        centres = np.where(rotations > 1, cell_means, self.player_means[self._player])
        weights = matches / cell_counted.clip(1) / self.player_matches[self._player].clip(1)
        unbiased = np.sqrt(rotations / (rotations - 1).clip(1))
        deviations = (earned - counted * centres[self._cell]) * (weights * unbiased)[self._cell]
        # What each rotation adds to the error of its members' means. Repeats tell nothing new.
        self.errors = deviations / np.sqrt(evidence.distinct_share().clip(1e-9))[:, None]

    def degrees_of_freedom(self) -> Array:
        """Welch's estimate for each player, or 0 if it has only one rotation."""
        variances = self._by_cell(self.errors**2)
        squares = self._by_player(variances**2 / (self._rotations + 1).clip(3))
        estimate = self._by_player(variances) ** 2 / squares.clip(1e-300) - 2
        freedom: Array = estimate.clip(1) * (self._by_player(self._rotations) > 1)
        return freedom

    def _stand_ins(self, cell_means: Array, counted: Array) -> Array:
        """For each cell, a mean to use if none of its utilities counts. NaN if there is none."""
        evidence, utilities = self._evidence, self._evidence.utilities
        # What the other seats earned against each player, in matches that nobody left.
        is_whole = np.isfinite(utilities).all(axis=1) & (evidence.places == 1).any(axis=1)
        times = np.outer(evidence.count[evidence.rotation] * is_whole, np.ones(evidence.seats))
        known = np.nan_to_num(utilities)
        theirs = (known.sum(axis=1, keepdims=True) - known) / (evidence.seats - 1)
        against = _ratio(
            *(add_up(evidence.seated, a, evidence.players) for a in (theirs * times, times))
        )
        # In a group where a player's utility never counted, those whose utility did have left.
        leavers = np.where(counted > 0, against[self._player], np.nan).reshape(-1, evidence.seats)
        hardest = np.repeat(np.fmin.reduce(leavers, axis=1), evidence.seats)
        own = _ratio(self._by_player(counted * cell_means), self._by_player(counted))
        return np.where(np.isnan(hardest), np.nan, np.fmin(hardest, own[self._player]))

    def _by_cell(self, by_member: Array) -> Array:
        return add_up(self._cell, by_member * self._evidence.count[:, None], len(self._player))

    def _by_player(self, by_cell: Array) -> Array:
        return add_up(self._player, by_cell, self._evidence.players)


def _ratio(total: Array, count: Array) -> Array:
    return total / np.where(count > 0, count, np.nan)
