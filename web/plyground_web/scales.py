"""The axes of the leaderboard's charts."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from plyground_app.browsing.results import Trend
from plyground_app.drawing.chart import round_ticks
from plyground_server.records import RankBy
from plyground_server.results.cross_tables import HeadToHead
from plyground_server.results.standings import Bound, Standing
from plyground_server.results.teams import PastPlace

_LEAST_SPANS = {RankBy.ELO: 100, RankBy.UTILITY: 0.1}
_MARGIN = 0.08  # A share of the span, on each side. It has room for a bound's arrow.


class Figure(NamedTuple):
    """What an agent is ranked by, with its 95% interval."""

    value: float
    low: float
    high: float
    bound: Bound | None
    text: str
    interval: str  # In words.


class Scale(NamedTuple):
    low: float
    high: float

    def at(self, value: float) -> float:
        """The place of a value on the axis, in percent."""
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(100 * min(1, max(0, share)), 2)

    def ticks(self, most: int, least_gap: float = 1) -> list[float]:
        ticks = round_ticks(self.low, max(self.high, self.low + most * least_gap), most)
        rounded = [round(tick, 6) for tick in ticks if self.low <= tick <= self.high]
        return [int(tick) if tick == int(tick) else tick for tick in rounded]


def figure_of(row: Standing, rank_by: RankBy) -> Figure | None:
    """Return None for an agent that has no match that counts."""
    if rank_by is RankBy.ELO:
        elo = Figure(row.elo, row.elo_low, row.elo_high, row.bound, f"{row.elo:z.0f}", row.interval)
        return elo if row.group else None
    mean = row.mean_utility
    if mean is None:
        return None
    text = f"{mean:z,.2f}"
    if row.utility_low is None or row.utility_high is None:
        return Figure(mean, mean, mean, None, text, "no interval yet")
    return Figure(mean, row.utility_low, row.utility_high, None, text, row.utility_interval)


def of_intervals(standings: Iterable[Standing], rank_by: RankBy) -> Scale:
    """The axis that fits every interval, but for the open end of a one-sided one."""
    figures = list(filter(None, (figure_of(row, rank_by) for row in standings)))
    lows = [figure.low for figure in figures if figure.bound != "at_most"]
    highs = [figure.high for figure in figures if figure.bound != "at_least"]
    return _around(lows + highs, rank_by)


def of_payoffs(cells: Iterable[Iterable[HeadToHead | None]]) -> Scale:
    """The axis from the lowest mean utility in a cross-table to the highest."""
    means = [c.mean_utility for row in cells for c in row if c and c.mean_utility is not None]
    return Scale(min(means, default=0), max(means, default=0))


def of_trends(trends: Sequence[Trend]) -> tuple[Scale, Scale]:
    """The two axes of a rating history: rounds and Elo."""
    rounds = [round for trend in trends for round in trend.elo]
    ratings = [elo for trend in trends for elo in trend.elo.values()]
    return Scale(min(rounds), max(rounds)), _around(ratings, RankBy.ELO)


def of_places(trend: Sequence[PastPlace], now: float) -> tuple[Scale, Scale]:
    """The two axes of a team's past places: Unix time, and the place."""
    places = [each.place for each in trend]
    return Scale(trend[0].hour.timestamp(), now), Scale(min(places) - 0.5, max(places) + 0.5)


def shade(share: float) -> int:
    """The colour class of a cross-table's cell, from 0 for a share of 0 to 6 for one of 1."""
    return math.floor(6 * share + 0.5)


def _around(values: Sequence[float], unit: RankBy) -> Scale:
    low, high = min(values, default=0), max(values, default=0)
    reach = max(high - low, _LEAST_SPANS[unit]) * (0.5 + _MARGIN)
    return Scale((low + high) / 2 - reach, (low + high) / 2 + reach)
