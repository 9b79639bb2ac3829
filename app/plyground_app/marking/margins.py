"""A mark's margin of error, and how many rounds keep that margin small."""

import math
from collections.abc import Mapping, Sequence
from statistics import pvariance

from plyground_server.ratings.scale import Z_95

# A student who is as strong as the reference has a variance of 1/8 in each round's score. After
# this many rounds the margin is 4.4%, which leaves room below 5% for the error in estimating it.
_ROUNDS_FOR_ONE_REFERENCE = 250
# A few identical results do not prove that there is no variance. So, as in ratings, this much is
# added to the sum of squares: it is what one won round and one lost round would add.
_ADDED_SQUARES = 0.5


def default_rounds(weights: Sequence[float]) -> int:
    """The number of rounds that keeps each total's margin under 5% of full marks."""
    full_marks = sum(weights) or 1
    squared_shares = sum((weight / full_marks) ** 2 for weight in weights)
    return max(1, math.ceil(round(_ROUNDS_FOR_ONE_REFERENCE * squared_shares, 6)))


def margin_of(scores: Mapping[str, Mapping[int, float]], weights: Mapping[str, float]) -> float:
    """Half of a total's 95% interval. `scores` are from 0 to 1, by reference and then by round.

    The matches of a round share an opening, so they may be correlated. Rounds are independent.
    """
    rounds = next(iter(scores.values()))
    totals = [sum(weights[name] * scores[name][round] for name in weights) for round in rounds]
    added_squares = _ADDED_SQUARES * math.hypot(*weights.values()) ** 2
    error = math.sqrt(len(totals) * pvariance(totals) + added_squares) / len(totals)
    return min(Z_95 * error, sum(weights.values()))
