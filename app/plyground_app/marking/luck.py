"""How far luck may have moved a mark, and how many rounds keep that small."""

import math
from collections.abc import Mapping, Sequence
from statistics import pvariance

from plyground_server.ratings.scale import Z_95

# Against one reference, an even student's pairs have a variance of 1/8. The margin is then 4.4%
# after this many, which leaves room below 5% for the error in estimating it.
_PAIRS_FOR_ONE_REFERENCE = 250
# Results that never vary prove no certainty. As in ratings, the variance has a floor, which is
# worth two even and decisive rounds.
_FLOOR = 0.5


def default_rounds(weights: Sequence[float]) -> int:
    """Enough to keep each total's margin under 5% of full marks."""
    full_marks = sum(weights) or 1
    concentration = sum((weight / full_marks) ** 2 for weight in weights)
    return max(1, math.ceil(round(_PAIRS_FOR_ONE_REFERENCE * concentration, 6)))


def margin_of(scores: Mapping[str, Mapping[int, float]], weights: Mapping[str, float]) -> float:
    """Half of a total's 95% interval. `scores` has each pair's share, by reference and round.

    A round's pairs have one opening, and so may vary together. The rounds are independent.
    """
    rounds = next(iter(scores.values()))
    totals = [sum(weights[name] * scores[name][round] for name in weights) for round in rounds]
    floor = _FLOOR * math.hypot(*weights.values()) ** 2
    error = math.sqrt(len(totals) * pvariance(totals) + floor) / len(totals)
    return min(Z_95 * error, sum(weights.values()))
