"""The likelihood ratio of the generalized sequential probability ratio test, over pairs.

A pair is worth 0, ¼, ½, ¾ or 1. Each hypothesis fixes only the Elo difference, and is given the
five probabilities that fit the counts best under that constraint.
"""

import math
from collections.abc import Sequence

from plyground_server.ratings.scale import ELO_PER_LOGIT

SCORES = (0, 0.25, 0.5, 0.75, 1)
_UNSEEN = 0.001  # Stands for a count of 0, so that no outcome is held impossible.
_REFINEMENTS = 10


def log_likelihood_ratio(
    counts: Sequence[float], elo0: float, elo1: float, *, normalized: bool = False
) -> float:
    """Above 0 where the counts of each score favour `elo1`."""
    counts = [count or _UNSEEN for count in counts]
    seen = [count / sum(counts) for count in counts]
    best_fit = _fit_normalized if normalized else _fit_logistic
    fits = zip(counts, best_fit(seen, elo0), best_fit(seen, elo1), strict=True)
    return sum(count * math.log(under_1 / under_0) for count, under_0, under_1 in fits)


def _fit_logistic(seen: list[float], elo: float) -> list[float]:
    mean = 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))
    return _nearest_with_no_mean_gap(seen, [score - mean for score in SCORES])


def _fit_normalized(seen: list[float], elo: float) -> list[float]:
    """Normalized Elo fixes the lead in standard deviations, whatever the share of draws.

    That constraint is not linear, so it is linearized at the fit so far, again and again.
    """
    lead = math.sqrt(2) * elo / (2 * ELO_PER_LOGIT)
    fit = [1 / len(SCORES)] * len(SCORES)
    for _ in range(_REFINEMENTS):
        mean = sum(p * score for p, score in zip(fit, SCORES, strict=True))
        spread = math.sqrt(
            sum(p * (score - mean) ** 2 for p, score in zip(fit, SCORES, strict=True))
        )
        gaps = [s - 0.5 - lead * (spread + (s - mean) ** 2 / spread) / 2 for s in SCORES]
        fit = _nearest_with_no_mean_gap(seen, gaps)
    return fit


def _nearest_with_no_mean_gap(seen: list[float], gaps: list[float]) -> list[float]:
    """By a Lagrange multiplier, which Newton's method finds inside a shrinking bracket."""
    terms = list(zip(seen, gaps, strict=True))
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
