"""The axes of the leaderboard's charts."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from plyground_app.browsing.results import Trend
from plyground_app.drawing.chart import round_ticks
from plyground_server.results.standings import Standing

_LEAST_ELO_SPAN = 100
_MARGIN = 0.08  # A share of the span, on each side. It has room for a bound's arrow.


class Scale(NamedTuple):
    low: float
    high: float

    def at(self, value: float) -> float:
        """The place of a value on the axis, in percent."""
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(100 * min(1, max(0, share)), 2)

    def ticks(self, most: int) -> list[int]:
        ticks = round_ticks(self.low, max(self.high, self.low + most), most)
        return [int(tick) for tick in ticks if self.low <= tick <= self.high]


def of_intervals(standings: Iterable[Standing]) -> Scale:
    """The axis that fits every interval, but for the open end of a one-sided one."""
    rated = [row for row in standings if row.group]
    lows = [row.elo_low for row in rated if row.bound != "at_most"]
    highs = [row.elo_high for row in rated if row.bound != "at_least"]
    return _around(lows + highs)


def of_trends(trends: Sequence[Trend]) -> tuple[Scale, Scale]:
    """The two axes of a rating history: rounds and Elo."""
    rounds = [round for trend in trends for round in trend.elo]
    ratings = [elo for trend in trends for elo in trend.elo.values()]
    return Scale(min(rounds), max(rounds)), _around(ratings)


def shade(score: float) -> int:
    """The colour class of a cross-table's cell, from 0 for no points to 6 for all."""
    return math.floor(6 * score + 0.5)


def _around(values: Sequence[float]) -> Scale:
    low, high = min(values, default=0), max(values, default=0)
    reach = max(high - low, _LEAST_ELO_SPAN) * (0.5 + _MARGIN)
    return Scale((low + high) / 2 - reach, (low + high) / 2 + reach)
