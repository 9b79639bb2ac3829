"""The fit for schedules that pair near opponents, with a prior that is estimated from the field.

Between near opponents every result looks like a gap, so the usual weak prior stretches the scale.
Here the strengths are taken to be normal, with a spread that is fitted too.
"""

import math

import numpy as np

from plyground_server.ratings.evidence import Array, Evidence, Indexes
from plyground_server.ratings.likelihood import VARIANCE_FLOOR, Likelihood
from plyground_server.ratings.scale import DEFAULT_PRIOR, ELO_PER_LOGIT, USUAL_SPREAD

_MOST_PASSES = 20
_TOLERANCE = 0.01
_IMAGINED_PLAYERS = 2  # Of the usual spread, so that a small field's estimate stays sensible.


class FieldLikelihood(Likelihood):
    """A variational fit, whose strengths are posterior means.

    A result's expected score allows for the doubt about its two players. The posterior's mode
    would lie too near the average, and so would make the spread too small.
    """

    def __init__(
        self,
        evidence: Evidence,
        groups: Indexes,
        advantage: float | None,
        counts: Array,
        spread: float | None,  # In Elo. None to estimate it.
    ) -> None:
        self._precision = usual = (ELO_PER_LOGIT / (spread or USUAL_SPREAD)) ** 2
        self._doubts: Array = np.ones(len(evidence.comparisons.score))
        super().__init__(evidence, groups, DEFAULT_PRIOR, advantage, counts)
        rows, players = self._rows, slice(self._players)
        for _ in range(_MOST_PASSES):
            information = self._information(self._expected())[self._free, self._free]
            posterior = np.linalg.inv(information)[players, players]
            variances = posterior.diagonal()
            self._known = float(np.sum(1 - self._precision * variances))  # Players' worth.
            apart = (
                variances[rows.one] + variances[rows.other] - 2 * posterior[rows.one, rows.other]
            )
            self._doubts = np.sqrt(1 + math.pi / 8 * apart)
            before = self.strengths.copy()
            if spread is None:  # MacKay's update.
                squares = np.sum(self.strengths[players] ** 2) + _IMAGINED_PLAYERS / usual
                self._precision = float((self._known + _IMAGINED_PLAYERS) / squares)
            self._maximize()
            if np.linalg.norm(self.strengths - before) <= _TOLERANCE * np.linalg.norm(before):
                break
        # The spread is an estimate too, and its error stretches or shrinks the whole scale.
        settled = np.sum((np.eye(self._players) - self._precision * posterior) ** 2)
        stretch = posterior @ self.strengths[players] * self._precision
        self._from_the_spread: Array = (
            np.outer(stretch, stretch) * 2 / (settled + _IMAGINED_PLAYERS)
        )

    @property
    def spread(self) -> float:
        return ELO_PER_LOGIT / math.sqrt(self._precision)

    def covariance(self) -> Array:
        """The posterior's, with the results' part scaled by how much rotations really varied.

        That ratio is pooled over the field, since each player has too few rotations for its own.
        """
        players, prior = slice(self._players), np.diag(self._prior_curvatures())
        modelled = self._information(self._expected()) - prior
        rotations = self._counts.sum() * (self._seats - 1)
        unfitted = max(1 - self._known / max(rotations, 1), 0.5)  # A fit hides some of the spread.
        floor = 2 * VARIANCE_FLOOR
        observed = self._spread().diagonal()[players].sum() / unfitted
        ratio = (observed + floor) / (modelled.diagonal()[players].sum() + floor)
        return self._sandwich(ratio * modelled + prior) + self._from_the_spread

    def _expected(self) -> Array:
        rows, by_seat = self._rows, self.strengths[self._players :]
        leads = self.strengths[rows.one] - self.strengths[rows.other]
        leads += by_seat[rows.one_seat] - by_seat[rows.other_seat]
        expected: Array = 1 / (1 + np.exp(-leads / self._doubts))
        return expected

    def _slopes(self, expected: Array) -> Array:
        return super()._slopes(expected) / self._doubts

    def _prior_slopes(self) -> Array:
        slopes = super()._prior_slopes()
        slopes[: self._players] = self._precision * self.strengths[: self._players]
        return slopes

    def _prior_curvatures(self) -> Array:
        curvatures = super()._prior_curvatures()
        curvatures[: self._players] = self._precision
        return curvatures
