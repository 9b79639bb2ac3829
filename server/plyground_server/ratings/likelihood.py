"""The model behind Elo: its best fit, and the covariance of that fit.

A match counts as the results between each two of its seats. One seat's expected score against
another is logistic(the difference in strength + the difference in the seats' advantages).
`strengths` are in logits: one for each player, and then each seat's advantage over the last seat.
"""

import math

import numpy as np

from plyground_server.ratings.evidence import (
    Array,
    Evidence,
    Indexes,
    add_up,
    add_up_matrix,
    add_up_squares,
)

# Results that never vary (all draws, all wins) show no variance, yet prove no certainty. So each
# player's score gets this much more for each other seat, in points squared: as much as two even,
# decisive matches. It also makes up for the spread that a few rotations fail to show.
VARIANCE_FLOOR = 0.5
_TOLERANCE = 1e-6  # Newton's method squares its error, so none is left after this step.
_MOST_STEPS = 200
_LARGEST_ADVANTAGE = 15  # Odds of three million to one, which mean that the fit is diverging.


class NoBestAdvantage(ArithmeticError):
    """With no prior, the results do not settle what the seats are worth."""


class Likelihood:
    """A maximum-likelihood fit of the players' strengths.

    `counts` says how much each kind of rotation counts. The seats' advantages are fitted, unless
    `advantage` gives the first seat's.
    """

    def __init__(
        self,
        evidence: Evidence,
        groups: Indexes,
        prior: float,
        advantage: float | None,
        counts: Array,
    ) -> None:
        self._evidence, self._prior, self._counts = evidence, prior, counts
        self._rows = rows = evidence.comparisons
        self._players, self._seats = players, seats = evidence.players, evidence.seats
        # A seat meets each other seat, so with this weight a match counts once for each player.
        self._weights = counts[evidence.rotation[rows.match]] / (seats - 1)
        self._free = slice(players + seats - 1 if advantage is None else players)
        # With no prior only differences are known, so this term fixes each group's mean.
        self._centring = 0.0 if prior else np.pad(groups[:, None] == groups, (0, seats))
        # Each player's odds against the field are a good first guess.
        points = evidence.won + evidence.drawn / 2
        guess = np.log((points.sum(axis=1) + 1) / (points.sum(axis=0) + 1))
        self.strengths = np.concatenate([guess, [advantage or 0.0], np.zeros(seats - 1)])
        self._maximize()

    def covariance(self) -> Array:
        """The players' covariance: a sandwich estimate, clustered by rotation.

        It measures how much rotations really varied. The likelihood's own curvature would take
        every result as decisive and independent, which holds neither for draws nor within a match.
        """
        spread = self._spread() + VARIANCE_FLOOR * (self._seats - 1) * np.eye(len(self.strengths))
        return self._sandwich(spread)

    def _spread(self) -> Array:
        """The sum, over rotations, of the outer square of each one's share of the gradient."""
        evidence, rows, expected = self._evidence, self._rows, self._expected()
        residuals = (rows.score - expected) / (self._seats - 1)
        rotation, shape = evidence.rotation[rows.match], (len(evidence.members), self._seats)

        def net(one: Indexes, other: Indexes) -> Array:
            gained = add_up_matrix(rotation, one, residuals, shape)
            return gained - add_up_matrix(rotation, other, residuals, shape)

        slots = evidence.slots
        by_member = net(slots[rows.match, rows.one_seat], slots[rows.match, rows.other_seat])
        gradients = np.hstack([by_member, net(rows.one_seat, rows.other_seat)])
        seats = np.broadcast_to(self._players + np.arange(self._seats), shape)
        indexes = np.hstack([evidence.members, seats])
        return add_up_squares(indexes, gradients, self._counts, len(self.strengths))

    def _sandwich(self, spread: Array) -> Array:
        free = (self._free, self._free)
        inverse = np.linalg.inv(self._information(self._expected())[free])[: self._players]
        covariance: Array = inverse @ spread[free] @ inverse.T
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
            length = np.ptp(np.append(step[: self._players], 0)) + np.ptp(step[self._players :])
            self.strengths += step * (math.log1p(length) / length if length > 0.5 else 1)
            if length < _TOLERANCE:
                if self._prior or self._are_advantages_known(information):
                    return
                break
            if not self._prior and np.ptp(self.strengths[self._players :]) > _LARGEST_ADVANTAGE:
                break
        raise NoBestAdvantage

    def _are_advantages_known(self, information: Array) -> bool:
        """False if seats were never swapped, so that strength could explain an advantage."""
        players, seats = slice(self._players), slice(self._players, None)
        own, mixed = information[seats, seats], information[players, seats]
        if not own.size:
            return True
        explained = mixed.T @ np.linalg.solve(information[players, players], mixed)
        return bool(np.linalg.eigvalsh(own - explained).min() > 1e-9 * own.max())

    def _expected(self) -> Array:
        rows, odds = self._rows, np.exp(self.strengths)
        by_seat = odds[self._players :]
        own = odds[rows.one] * by_seat[rows.one_seat]
        expected: Array = own / (own + odds[rows.other] * by_seat[rows.other_seat])
        return expected

    def _gradient(self, expected: Array) -> Array:
        rows, residuals = self._rows, self._weights * (self._rows.score - expected)

        def net(one: Indexes, other: Indexes, size: int) -> Array:
            return add_up(one, residuals, size) - add_up(other, residuals, size)

        by_player = net(rows.one, rows.other, self._players)
        by_seat = net(rows.one_seat, rows.other_seat, self._seats)
        gradient: Array = np.append(by_player, by_seat)
        return gradient - self._prior_slopes()

    def _information(self, expected: Array) -> Array:
        rows, players, seats = self._rows, self._players, self._seats
        slopes = self._slopes(expected)
        # Each player's slopes in each two seats, with a minus where it is the other player.
        seatings, shape = rows.one_seat * seats + rows.other_seat, (players, seats * seats)
        as_one = add_up_matrix(rows.one, seatings, slopes, shape)
        net = (as_one - add_up_matrix(rows.other, seatings, slopes, shape)).reshape(
            -1, seats, seats
        )
        mixed = net.sum(axis=2) - net.sum(axis=1)
        by_player = _laplacian(add_up_matrix(rows.one, rows.other, slopes, (players, players)))
        by_seat = _laplacian(as_one.sum(axis=0).reshape(seats, seats))
        information: Array = np.block([[by_player, mixed], [mixed.T, by_seat]]) + self._centring
        information[np.diag_indices_from(information)] += self._prior_curvatures()
        return information

    def _slopes(self, expected: Array) -> Array:
        return self._weights * expected * (1 - expected)

    def _prior_slopes(self) -> Array:
        return self._prior * np.tanh(self.strengths / 2) / 2

    def _prior_curvatures(self) -> Array:
        curvatures: Array = self._prior / 4 / np.cosh(self.strengths / 2) ** 2
        return curvatures


def _laplacian(weights: Array) -> Array:
    """Sum each weight times the outer square of (its row's unit vector − its column's)."""
    matrix = -weights - weights.T
    matrix[np.diag_indices_from(matrix)] -= matrix.sum(axis=1)
    return matrix
