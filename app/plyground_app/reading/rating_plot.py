"""Draws a leaderboard as SVG: a dot for each Elo or mean utility, on a bar for its 95% interval."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from plyground_app.drawing import svg
from plyground_app.drawing.chart import round_ticks
from plyground_app.drawing.svg import element, text
from plyground_app.saving import save
from plyground_common.errors import Refusal, SpecError
from plyground_common.wording import number, printable
from plyground_games.pictures.shapes import width_of
from plyground_server.records import RankBy
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.standings import Bound, Standing

_AXIS_WIDTH, _ROW_HEIGHT, _TOP, _GAP, _FONT = 480.0, 28.0, 60.0, 20.0, 15.0
_MOST_TICKS = 7


class _Row(NamedTuple):
    name: str
    value: float
    low: float
    high: float
    figures: str  # The value and its interval, in words.
    bound: Bound | None = None
    group: int = 0


def save_rating_plot(board: Leaderboard, path: Path) -> None:
    if path.suffix.lower() != ".svg":
        raise SpecError(f"The plot is drawn as SVG, so its name must end in .svg, unlike {path}.")
    save(path, rating_plot(board))


def rating_plot(board: Leaderboard) -> str:
    """Draw the agents that have a rated match."""
    row_of = _elo_row if board.rank_by is RankBy.ELO else _utility_row
    rows = [row for row in map(row_of, board.standings) if row]
    if not rows:
        raise Refusal("No agent has a rated match yet, so there is nothing to plot.")
    axis = _Axis(rows, board.rank_by, 2 * _GAP + max(width_of(r.name, _FONT) for r in rows))
    bottom = _TOP + _ROW_HEIGHT * len(rows)
    title, captions = printable(board.title), list(_captions(rows, board.rank_by))
    width = max(
        axis.right + 2 * _GAP + max(width_of(row.figures, _FONT) for row in rows),
        2 * _GAP + width_of(title, 18),
    )

    parts = [text(title, width / 2, 28, 18, font_weight="bold"), *axis.grid(bottom)]
    for index, row in enumerate(rows):
        top = _TOP + _ROW_HEIGHT * index
        if index and row.group != rows[index - 1].group:
            parts.append(element("line", x1=_GAP, x2=width - _GAP, y1=top, y2=top, stroke=svg.INK))
        parts += _row(row, axis, top + _ROW_HEIGHT / 2)
    for index, caption in enumerate(captions):
        parts.append(text(caption, (axis.left + axis.right) / 2, bottom + 44 + 22 * index, _FONT))
    return svg.picture(width, bottom + 44 + 22 * len(captions), title, parts)


class _Axis:
    """The horizontal scale, which begins and ends on a round number."""

    def __init__(self, rows: list[_Row], rank_by: RankBy, left: float) -> None:
        self.left, self.right = left, left + _AXIS_WIDTH
        low, high = min(row.low for row in rows), max(row.high for row in rows)
        if rank_by is RankBy.ELO:  # Its ticks are whole numbers.
            low, high = low - 1, max(high + 1, low - 1 + _MOST_TICKS)
        else:
            room = (high - low) / 100 if high - low > 1e-6 else 1
            low, high = low - room, high + room
        self._ticks = round_ticks(low, high, _MOST_TICKS)

    def x(self, value: float) -> float:
        first, last = self._ticks[0], self._ticks[-1]
        return self.left + _AXIS_WIDTH * (value - first) / (last - first)

    def grid(self, bottom: float) -> Iterator[str]:
        for tick in self._ticks:
            x = self.x(tick)
            yield element("line", x1=x, x2=x, y1=_TOP, y2=bottom, stroke=svg.GRID)
            yield text(number(tick), x, bottom + 16, 13)


def _row(row: _Row, axis: _Axis, y: float) -> Iterator[str]:
    start, end = axis.x(row.low), axis.x(row.high)
    if row.bound == "at_least":
        end = axis.right - 4
        yield element("path", d=f"M{axis.right:.1f} {y:.1f}l-11 -6v12z", fill=svg.BLUE)
    elif row.bound == "at_most":
        start = axis.left + 4
        yield element("path", d=f"M{axis.left:.1f} {y:.1f}l11 -6v12z", fill=svg.BLUE)
    yield element("line", x1=start, x2=end, y1=y, y2=y, stroke=svg.BLUE, stroke_width=2.5)
    yield element("circle", cx=axis.x(row.value), cy=y, r=5, fill=svg.INK)
    yield text(row.name, axis.left - _GAP, y, _FONT, anchor="end")
    yield text(row.figures, axis.right + _GAP, y, _FONT, anchor="start")


def _captions(rows: list[_Row], rank_by: RankBy) -> Iterator[str]:
    yield f"{'Elo' if rank_by is RankBy.ELO else 'Mean utility'}, with 95% intervals"
    if any(row.bound for row in rows):
        yield "An arrow marks an agent that won or lost every match."
    if any(row.group > 1 for row in rows):
        yield "Lines separate groups that never met, and cannot be compared."


def _name(row: Standing) -> str:
    return printable(row.name)  # It is never cut, since names often differ only at their ends.


def _elo_row(row: Standing) -> _Row | None:
    if row.score is None:
        return None
    figures = f"{row.elo:z.0f} ({row.interval})"
    return _Row(_name(row), row.elo, row.elo_low, row.elo_high, figures, row.bound, row.group)


def _utility_row(row: Standing) -> _Row | None:
    mean, low, high = row.mean_utility, row.utility_low, row.utility_high
    if mean is None:
        return None
    if low is None or high is None:
        return _Row(_name(row), mean, mean, mean, f"{mean:z.2f} (no interval yet)")
    return _Row(_name(row), mean, low, high, f"{mean:z.2f} ({row.utility_interval})")
