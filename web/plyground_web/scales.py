"""Where the leaderboard's bars and lines go, in percent of their boxes."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from plyground_app.drawing.chart import round_ticks
from plyground_web.schemas import Standing, Trend

_LEAST_ELO_SPAN = 100
_MARGIN = 0.08  # Of the span, on each side. A bound's arrow runs out into it.


class Scale(NamedTuple):
    low: float
    high: float

    def at(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(100 * min(1, max(0, share)), 2)

    def ticks(self, most: int) -> list[int]:
        ticks = round_ticks(self.low, max(self.high, self.low + most), most)
        return [int(tick) for tick in ticks if self.low <= tick <= self.high]


def of_intervals(standings: Iterable[Standing]) -> Scale:
    """The open end of a bound has no place on it."""
    rated = [row for row in standings if row.group]
    lows = [row.elo_low for row in rated if row.bound != "at_most"]
    return _around([*lows, *(row.elo_high for row in rated if row.bound != "at_least")])


def of_trends(trends: Sequence[Trend]) -> tuple[Scale, Scale]:
    """Of rounds, and of Elo."""
    rounds = [round for trend in trends for round in trend.elo]
    return Scale(min(rounds), max(rounds)), _around([e for t in trends for e in t.elo.values()])


def shade(score: float) -> int:
    """From 0 for no points to 6 for all."""
    return math.floor(6 * score + 0.5)


def _around(values: Sequence[float]) -> Scale:
    low, high = min(values, default=0), max(values, default=0)
    reach = max(high - low, _LEAST_ELO_SPAN) * (0.5 + _MARGIN)
    return Scale((low + high) / 2 - reach, (low + high) / 2 + reach)
