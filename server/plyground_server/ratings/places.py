"""How sure each player's place in a ranking is."""

import numpy as np

from plyground_server.ratings.evidence import Array

_DRAWS = 400
_LEFT_OUT = 10  # Of the draws, at each end: 2.5%.


def likely_places(values: Array, covariance: Array) -> list[tuple[int, int]]:
    """The best and the worst place of each player's 95% interval. A higher value is better.

    The ranking is drawn many times from the values' errors, always with the same random numbers.
    """
    size = len(values)
    jitter = 1e-9 * covariance.diagonal().max(initial=0) + 1e-30  # The covariance may be singular.
    factor = np.linalg.cholesky(covariance + jitter * np.eye(size))
    draws = (values + np.random.default_rng(0).standard_normal((_DRAWS, size)) @ factor.T).round(9)
    places = np.sort([1 + np.searchsorted(np.sort(-draw), -draw) for draw in draws], axis=0)
    estimated = 1 + np.searchsorted(np.sort(-values.round(9)), -values.round(9))
    best = np.minimum(places[_LEFT_OUT], estimated)
    worst = np.maximum(places[-1 - _LEFT_OUT], estimated)
    return list(zip(best.tolist(), worst.tolist(), strict=True))
