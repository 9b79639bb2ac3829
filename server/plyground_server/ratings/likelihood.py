"""The model behind Elo: its best fit, and the covariance of that fit.

The first seat's expected score is logistic(first's strength − second's + first-move advantage).
Strengths are in logits, one for each player, and then the advantage.
"""

import math

import numpy as np

from plyground_server.ratings.evidence import Array, Evidence, Indexes

# Results that never vary (all draws, all wins) show no variance, yet prove no certainty. So each
# player's score gets this much more, in points squared: as much as two even, decisive matches.
_VARIANCE_FLOOR = 0.5
_TOLERANCE = 1e-6  # Newton's method squares its error, so none is left after this step.
_MOST_STEPS = 200
_LARGEST_ADVANTAGE = 15  # Odds of three million to one, which mean that the fit is diverging.


class NoBestAdvantage(ArithmeticError):
    """With no prior, the results do not settle what the first move is worth."""


class Likelihood:
    """A maximum-likelihood fit of the players' strengths.

    `weights` says how much each seating's matches count. `advantage` is fitted if it is None.
    """

    def __init__(
        self,
        evidence: Evidence,
        groups: Indexes,
        prior: float,
        advantage: float | None,
        weights: Array | float = 1.0,
    ) -> None:
        self._evidence = evidence
        self._prior = prior
        self._weights = weights
        self._played, self._points = evidence.played * weights, evidence.points * weights
        self._free = slice(evidence.players + 1 if advantage is None else evidence.players)
        # With no prior only differences are known, so this term fixes each group's mean.
        self._centring = 0.0 if prior else np.pad(groups[:, None] == groups, (0, 1)).astype(float)
        # Each player's odds against the field are a good first guess.
        taken = self._points + (self._played - self._points).T
        guess = np.log((taken.sum(axis=1) + 1) / (taken.sum(axis=0) + 1))
        self.strengths = np.append(guess, advantage or 0.0)
        self._maximize()

    def covariance(self) -> Array:
        """A sandwich estimate, clustered by pair.

        It measures how much pairs really varied. The likelihood's own curvature would take
        every match as decisive and independent, which is too wide where there are draws.
        """
        evidence, expected = self._evidence, self._expected()
        residual = evidence.score - expected[evidence.first, evidence.second]
        mates = np.nan_to_num(evidence.mate_score - expected[evidence.second, evidence.first])
        own = evidence.by_seating(residual**2) * self._weights
        shared = evidence.by_seating(residual * mates) * self._weights
        spread = _assemble(own - shared, own, own + shared)
        spread += _VARIANCE_FLOOR * np.eye(len(spread))

        free, covariance = (self._free, self._free), np.zeros_like(spread)
        inverse = np.linalg.inv(self._information(expected)[free])
        covariance[free] = inverse @ spread[free] @ inverse
        return covariance

    def _maximize(self) -> None:
        """Newton's method. A step of length x is cut to log(1 + x), which cannot overshoot."""
        for _ in range(_MOST_STEPS):
            expected, free = self._expected(), self._free
            step = np.zeros_like(self.strengths)
            information = self._information(expected)[free, free]
            try:
                step[free] = np.linalg.solve(information, self._gradient(expected)[free])
            except np.linalg.LinAlgError:
                break
            length = np.ptp(np.append(step[:-1], 0)) + abs(step[-1])
            self.strengths += step * (math.log1p(length) / length if length > 0.5 else 1)
            if length < _TOLERANCE:
                if self._prior or self._is_advantage_known(information):
                    return
                break
            if not self._prior and abs(self.strengths[-1]) > _LARGEST_ADVANTAGE:
                break
        raise NoBestAdvantage

    def _is_advantage_known(self, information: Array) -> bool:
        """False if seats were never swapped, so that strength could explain the advantage."""
        if len(information) == self._evidence.players:
            return True
        explained = information[-1, :-1] @ np.linalg.solve(
            information[:-1, :-1], information[:-1, -1]
        )
        return bool(information[-1, -1] - explained > 1e-9 * information[-1, -1])

    def _expected(self) -> Array:
        odds = np.exp(self.strengths)
        firsts = odds[:-1, None] * odds[-1]
        expected: Array = firsts / (firsts + odds[:-1])
        return expected

    def _gradient(self, expected: Array) -> Array:
        residuals = self._points - self._played * expected
        played = np.append(residuals.sum(axis=1) - residuals.sum(axis=0), residuals.sum())
        gradient: Array = played - self._prior * np.tanh(self.strengths / 2) / 2
        return gradient

    def _information(self, expected: Array) -> Array:
        slopes = self._played * expected * (1 - expected)
        information = _assemble(slopes, slopes, slopes) + self._centring
        information[np.diag_indices_from(information)] += (
            self._prior / 4 / np.cosh(self.strengths / 2) ** 2
        )
        return information


def _assemble(between: Array, mixed: Array, by_seat: Array) -> Array:
    """Add up each seating's 2×2 block, over (first − second, advantage), into one matrix."""
    matrix = np.pad(-between - between.T, (0, 1))
    matrix[np.diag_indices_from(matrix)] -= matrix.sum(axis=1)
    matrix[-1, :-1] = matrix[:-1, -1] = mixed.sum(axis=1) - mixed.sum(axis=0)
    matrix[-1, -1] = by_seat.sum()
    return matrix
