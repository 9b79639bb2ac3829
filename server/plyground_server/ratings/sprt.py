"""The likelihood ratio of the generalized sequential probability ratio test, over rotations.

A rotation scores from 0 to 1: a pair 0, ¼, ½, ¾ or 1. Each hypothesis fixes only the mean score,
and is given the probabilities that fit the counts best under that constraint.
"""

import math
from collections.abc import Sequence

from plyground_server.ratings.scale import ELO_PER_LOGIT

SCORES = (0, 0.25, 0.5, 0.75, 1)
_LEAST_COUNT = 0.001  # Replaces a count of 0, so that no score is taken to be impossible.
_REFINEMENTS = 10


def log_likelihood_ratio(
    counts: Sequence[float],
    elo0: float,
    elo1: float,
    *,
    normalized: bool = False,
    scores: Sequence[float] = SCORES,
) -> float:
    """The ratio is above 0 if `counts`, the rotations with each of `scores`, favour `elo1`.

    `scores` must include 0 and 1. Normalized Elo is defined only for the `SCORES` of pairs.
    """
    counts = [count or _LEAST_COUNT for count in counts]
    total = sum(counts)
    observed = [count / total for count in counts]

    def best_fit(elo: float) -> list[float]:
        if normalized:
            return _fit_normalized(observed, elo)
        mean = expected_score(elo)
        return _constrained_fit(observed, [score - mean for score in scores])

    fits = zip(counts, best_fit(elo0), best_fit(elo1), strict=True)
    return sum(count * math.log(under_1 / under_0) for count, under_0, under_1 in fits)


def expected_score(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def _fit_normalized(observed: list[float], elo: float) -> list[float]:
    """Normalized Elo fixes the lead in standard deviations, whatever the share of draws.

    That constraint is not linear, so it is repeatedly linearized at the current fit.
    """
    lead = math.sqrt(2) * elo / (2 * ELO_PER_LOGIT)
    fit = [1 / len(SCORES)] * len(SCORES)
    for _ in range(_REFINEMENTS):
        mean = sum(p * score for p, score in zip(fit, SCORES, strict=True))
        deviation = math.sqrt(
            sum(p * (score - mean) ** 2 for p, score in zip(fit, SCORES, strict=True))
        )
        gaps = [s - 0.5 - lead * (deviation + (s - mean) ** 2 / deviation) / 2 for s in SCORES]
        fit = _constrained_fit(observed, gaps)
    return fit


def _constrained_fit(observed: list[float], gaps: list[float]) -> list[float]:
    """The probabilities that best fit `observed`, among those under which `gaps` average 0.

    Newton's method finds the Lagrange multiplier, inside a shrinking bracket.
    """
    terms = list(zip(observed, gaps, strict=True))
    low, high, multiplier = -1 / max(gaps), -1 / min(gaps), 0.0
    while low < multiplier < high:
        fit = [p / (1 + multiplier * gap) for p, gap in terms]
        excess = sum(q * gap for q, gap in zip(fit, gaps, strict=True))
        if abs(excess) < 1e-12:
            break
        low, high = (multiplier, high) if excess > 0 else (low, multiplier)
        multiplier += excess / sum(p * (gap / (1 + multiplier * gap)) ** 2 for p, gap in terms)
        if not low < multiplier < high:
            multiplier = (low + high) / 2
    return fit
