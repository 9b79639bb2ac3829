"""A mark's margin of error, and how many rounds keep that margin small."""

import math
from collections.abc import Mapping, Sequence
from statistics import pvariance

from plyground_server.ratings.scale import Z_95

# A match's score has a variance of at most 1/4. After this many matches the margin is 4.4%, which
# leaves room below 5% for the error in estimating it.
_MATCHES_FOR_ONE_REFERENCE = 500
# A few identical results do not prove that there is no variance. So, as in ratings, this much is
# added to the sum of squares: it is what one won round and one lost round would add.
_ADDED_SQUARES = 0.5


def default_rounds(weights: Sequence[float], seats: int = 2) -> int:
    """The number of rounds that keeps each total's margin under 5% of full marks."""
    full_marks = sum(weights) or 1
    squared_shares = sum((weight / full_marks) ** 2 for weight in weights)
    return max(1, math.ceil(round(_MATCHES_FOR_ONE_REFERENCE / seats * squared_shares, 6)))


def margin_of(scores: Mapping[str, Mapping[int, float]], weights: Mapping[str, float]) -> float:
    """Half of a total's 95% interval. `scores` are by reference and round, and 1 is full.

    The matches of a round share an opening, so they may be correlated. Rounds are independent.
    """
    rounds = next(iter(scores.values()))
    totals = [sum(weights[name] * scores[name][round] for name in weights) for round in rounds]
    added_squares = _ADDED_SQUARES * math.hypot(*weights.values()) ** 2
    error = math.sqrt(len(totals) * pvariance(totals) + added_squares) / len(totals)
    return min(Z_95 * error, sum(weights.values()))
