"""Running estimates of strength, by which a ladder chooses opponents. They are never shown."""

from array import array

import numpy as np

from plyground_server.ratings.evidence import Array, Indexes, add_up
from plyground_server.ratings.scale import ELO_PER_LOGIT, USUAL_SPREAD

_SWEEPS = 6
_DAMPING = 0.7  # All players move at once in a sweep, so a full step would overshoot.


class Estimates:
    """Each player's strength in logits, with a variance. Players are numbered from 0.

    A result moves only its two players. Whenever the results have grown by a tenth, a few sweeps
    over all of them bring the estimates close to a joint fit.
    """

    def __init__(self) -> None:
        self.means: Array = np.zeros(0)
        self._starts: Array = np.zeros(0)  # The prior's mean for each player.
        self._information: Array = np.zeros(0)  # From the results so far.
        self._expected: Array = np.zeros(0)  # The weight of the results that are still to come.
        self._precision = (ELO_PER_LOGIT / USUAL_SPREAD) ** 2  # Of the prior.
        self._ones, self._others = array("q"), array("q")
        self._scores, self._weights = array("d"), array("d")
        self._refined_at = 0

    @property
    def variances(self) -> Array:
        """As they will be once the expected results are in, if those are of even matches."""
        return 1 / (self._precision + self._information + self._expected / 4)

    def add(self) -> None:
        self.means, self._starts = np.append(self.means, 0), np.append(self._starts, 0)
        self._information = np.append(self._information, 0)
        self._expected = np.append(self._expected, 0)

    def start_at(self, player: int, mean: float) -> None:
        self.means[player] = self._starts[player] = mean

    def expect(self, one: int, other: int, weight: float) -> None:
        self._expected[[one, other]] += weight

    def note(self, one: int, other: int, score: float, weight: float) -> None:
        """Take `one`'s score against `other`."""
        self._ones.append(one)
        self._others.append(other)
        self._scores.append(score)
        self._weights.append(weight)
        chance = 1 / (1 + np.exp(self.means[other] - self.means[one]))
        for player, surprise in [(one, score - chance), (other, chance - score)]:
            self._expected[player] = max(0, self._expected[player] - weight)
            self._information[player] += weight * chance * (1 - chance)
            self.means[player] += weight * surprise / (self._precision + self._information[player])
        if len(self._scores) > 1.1 * self._refined_at + len(self.means) / 4:
            self.refine()

    def refine(self) -> None:
        self._refined_at, size = len(self._scores), len(self.means)
        ones, others = np.array(self._ones), np.array(self._others)
        scores, weights = np.array(self._scores), np.array(self._weights)
        for _ in range(_SWEEPS if scores.size else 0):
            chances = 1 / (1 + np.exp(self.means[others] - self.means[ones]))
            surprises, slopes = weights * (scores - chances), weights * chances * (1 - chances)
            self._information = add_up(ones, slopes, size) + add_up(others, slopes, size)
            pull = add_up(ones, surprises, size) - add_up(others, surprises, size)
            pull -= self._precision * (self.means - self._starts)
            variances = 1 / (self._precision + self._information)
            self.means += _DAMPING * pull * variances
            self._precision = 1 / max(float(np.mean(self.means**2 + variances)), 0.1)

    def variance_removed(self, player: int, opponents: Indexes) -> Array:
        """How much of their two variances a pair against each opponent is expected to remove."""
        variances = self.variances
        own, theirs = variances[player], variances[opponents]
        # The less certain the two are, the less their estimates' distance says of a match.
        doubt = np.sqrt(1 + np.pi / 8 * (own + theirs))
        chances = 1 / (1 + np.exp((self.means[opponents] - self.means[player]) / doubt))
        information = 2 * chances * (1 - chances) / doubt
        removed: Array = information * (own**2 + theirs**2) / (1 + information * (own + theirs))
        return removed
