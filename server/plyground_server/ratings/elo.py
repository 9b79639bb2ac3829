"""Elo, fitted to all matches at once by maximum likelihood, so that their order never matters.

The first seat's expected score is logistic(first's strength − second's + first-move advantage).
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plyground_server.ratings.totals import Record, Totals, count_matches, records

Array = NDArray[np.float64]

AVERAGE_ELO = 1500.0
_ELO_PER_LOGIT = 400 / math.log(10)
_Z_95 = 1.959964

# Each version also counts as having drawn this many matches with an average player, and the
# first seat as many with the second. That keeps a perfect score finite.
DEFAULT_PRIOR = 1.0
# Results that never vary (all draws, all wins) show no variance, yet prove no certainty. So each
# version's score gets this much more, in points squared: as much as two even, decisive matches.
_VARIANCE_FLOOR = 0.5


@dataclass(frozen=True)
class Rating:
    elo: float
    margin: float  # Half the width of the 95% interval.
    record: Record


@dataclass(frozen=True)
class Ratings:
    by_version: dict[int, Rating]
    first_move_advantage: float
    matches: int


def fit_ratings(field: Iterable[int], totals: Totals, prior: float = DEFAULT_PRIOR) -> Ratings:
    """Rates every version in `field`, which holds all that `totals` names."""
    versions = sorted(field)
    record_of = records(totals)
    model = _Model(versions, totals, prior)
    strengths = model.maximize()

    # A version with all or none of the points could be anywhere, so it is left out of the
    # average. Otherwise its uncertainty would widen everyone's interval.
    in_average = [v for v, r in record_of.items() if r.draws or (r.wins and r.losses)]
    elo = _ELO_PER_LOGIT * _contrasts(versions, record_of, in_average or record_of) @ strengths
    # One version alone in the average would be measured against itself, with no doubt at all.
    contrasts = _contrasts(versions, record_of, in_average if in_average[1:] else record_of)
    margins = _Z_95 * _ELO_PER_LOGIT * np.sqrt(model.variances(strengths, contrasts))
    return Ratings(
        {
            v: Rating(AVERAGE_ELO + float(elo[i]), float(margins[i]), record_of.get(v, Record()))
            for i, v in enumerate(versions)
        },
        first_move_advantage=float(elo[-1]),
        matches=count_matches(totals),
    )


def _contrasts(versions: list[int], played: Iterable[int], in_average: Iterable[int]) -> Array:
    """The matrix that measures each version that has played from the average of some."""
    average = np.append(np.isin(versions, list(in_average)), 0.0)
    has_played = np.append(np.isin(versions, list(played)), False)
    matrix: Array = np.eye(len(average)) - np.outer(has_played, average / max(average.sum(), 1))
    return matrix


class _Model:
    """The likelihood of some totals. Strengths are in logits; the last is the first seat's.

    Arrays have a row for each kind of pair, and a column for each seat that its `one` took.
    """

    _SEAT_SIGNS = np.array([1.0, -1.0])

    def __init__(self, versions: list[int], totals: Totals, prior: float) -> None:
        place = {version: i for i, version in enumerate(versions)}
        pairs = sorted(totals, key=str)  # Sums in a fixed order give the same digits every time.
        scores = np.array([pair.scores() for pair in pairs], dtype=float).reshape(-1, 2)
        self._size = len(versions) + 1
        self._prior = prior
        self._one = np.array([place[pair.one] for pair in pairs], dtype=int)
        self._other = np.array([place[pair.other] for pair in pairs], dtype=int)
        self._counts = np.array([totals[pair] for pair in pairs], dtype=float)
        self._is_rated = ~np.isnan(scores)
        self._scores = np.nan_to_num(scores)

    def maximize(self) -> Array:
        """Newton's method, halving any step that overshoots."""
        strengths = np.zeros(self._size)
        for _ in range(200):
            step = np.linalg.solve(self._information(strengths), self._gradient(strengths))
            current = self._log_likelihood(strengths)
            while np.abs(step).max() > 1e-4 and self._log_likelihood(strengths + step) < current:
                step /= 2
            strengths += step
            if np.abs(step).max() < 1e-8:
                break
        return strengths

    def variances(self, strengths: Array, contrasts: Array) -> Array:
        """A sandwich estimate, clustered by pair.

        It measures how much pairs really varied. The likelihood's own curvature would take
        every match as decisive and independent, which is too wide where there are draws.
        """
        surprises = self._surprises(strengths)
        between, by_seat = surprises.sum(axis=1), surprises @ self._SEAT_SIGNS
        spread = self._assemble(between**2, between * by_seat, by_seat**2)
        spread += _VARIANCE_FLOOR * np.eye(self._size)
        influence = np.linalg.solve(self._information(strengths), contrasts.T)
        variances: Array = np.sum(influence * (spread @ influence), axis=0)
        return variances

    def _leads(self, strengths: Array) -> Array:
        lead = strengths[self._one] - strengths[self._other]
        leads: Array = lead[:, None] + strengths[-1] * self._SEAT_SIGNS
        return leads

    def _surprises(self, strengths: Array) -> Array:
        surprises: Array = (self._scores - _logistic(self._leads(strengths))) * self._is_rated
        return surprises

    def _log_likelihood(self, strengths: Array) -> float:
        leads = self._leads(strengths)
        played = (self._scores * leads - np.logaddexp(0, leads)) * self._is_rated
        imagined = strengths / 2 - np.logaddexp(0, strengths)
        return float(self._counts @ played.sum(axis=1) + self._prior * imagined.sum())

    def _gradient(self, strengths: Array) -> Array:
        surprises = self._surprises(strengths) * self._counts[:, None]
        gradient = self._prior * (0.5 - _logistic(strengths))
        gradient += self._signed_sums(surprises.sum(axis=1))
        gradient[-1] += (surprises @ self._SEAT_SIGNS).sum()
        return gradient

    def _information(self, strengths: Array) -> Array:
        slopes = _slope(self._leads(strengths)) * self._is_rated
        total = slopes.sum(axis=1)
        played = self._assemble(total, slopes @ self._SEAT_SIGNS, total)
        return played + np.diag(self._prior * _slope(strengths))

    def _assemble(self, between: Array, mixed: Array, by_seat: Array) -> Array:
        """Adds up each pair's 2×2 block, over (one − other, first seat), into a full matrix."""
        matrix = np.zeros((self._size, self._size))
        np.add.at(matrix, (self._one, self._other), -between * self._counts)
        matrix += matrix.T
        matrix -= np.diag(matrix.sum(axis=1))
        matrix[-1, :] = matrix[:, -1] = self._signed_sums(mixed * self._counts)
        matrix[-1, -1] = by_seat @ self._counts
        return matrix

    def _signed_sums(self, amounts: Array) -> Array:
        """Credits each pair's amount to its `one`, and debits it from its `other`."""
        sums = np.zeros(self._size)
        np.add.at(sums, self._one, amounts)
        np.add.at(sums, self._other, -amounts)
        return sums


def _logistic(logits: Array) -> Array:
    chances: Array = np.exp(-np.logaddexp(0, -logits))
    return chances


def _slope(logits: Array) -> Array:
    return _logistic(logits) * _logistic(-logits)
