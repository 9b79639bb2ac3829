"""Draws a leaderboard as SVG: a dot for each rating, on a bar for its 95% interval."""

from collections.abc import Iterator
from pathlib import Path

from plyground_app.drawing import svg
from plyground_app.drawing.chart import round_ticks
from plyground_app.drawing.svg import element, text
from plyground_app.saving import save
from plyground_common.errors import Refusal, SpecError
from plyground_common.wording import brief, printable
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.standings import Standing, has_groups

_AXIS_WIDTH, _ROW_HEIGHT, _TOP, _GAP, _FONT = 480.0, 28.0, 60.0, 20.0, 15.0
_MOST_TICKS = 7


def save_rating_plot(board: Leaderboard, path: Path) -> None:
    if path.suffix.lower() != ".svg":
        raise SpecError(f"The plot is drawn as SVG, so its name must end in .svg, unlike {path}.")
    save(path, rating_plot(board))


def rating_plot(board: Leaderboard) -> str:
    """Draw the agents that have a rated match."""
    rows = [row for row in board.standings if row.score is not None]
    if not rows:
        raise Refusal("No agent has a rated match yet, so there is nothing to plot.")
    axis = _Axis(rows, left=2 * _GAP + max(svg.width_of(_name(row), _FONT) for row in rows))
    bottom = _TOP + _ROW_HEIGHT * len(rows)
    title, captions = printable(board.title), list(_captions(rows))
    width = max(
        axis.right + 2 * _GAP + max(svg.width_of(_figures(row), _FONT) for row in rows),
        2 * _GAP + svg.width_of(title, 18),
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
    """The horizontal scale of Elo, which begins and ends on a round number."""

    def __init__(self, rows: list[Standing], left: float) -> None:
        self.left, self.right = left, left + _AXIS_WIDTH
        low, high = min(row.elo_low for row in rows) - 1, max(row.elo_high for row in rows) + 1
        self._ticks = round_ticks(low, max(high, low + _MOST_TICKS), _MOST_TICKS)  # Whole numbers.

    def x(self, elo: float) -> float:
        first, last = self._ticks[0], self._ticks[-1]
        return self.left + _AXIS_WIDTH * (elo - first) / (last - first)

    def grid(self, bottom: float) -> Iterator[str]:
        for tick in self._ticks:
            x = self.x(tick)
            yield element("line", x1=x, x2=x, y1=_TOP, y2=bottom, stroke=svg.GRID)
            yield text(f"{tick:z.0f}", x, bottom + 16, 13)


def _row(row: Standing, axis: _Axis, y: float) -> Iterator[str]:
    start, end = axis.x(row.elo_low), axis.x(row.elo_high)
    if row.bound == "at_least":
        end = axis.right - 4
        yield element("path", d=f"M{axis.right:.1f} {y:.1f}l-11 -6v12z", fill=svg.BLUE)
    elif row.bound == "at_most":
        start = axis.left + 4
        yield element("path", d=f"M{axis.left:.1f} {y:.1f}l11 -6v12z", fill=svg.BLUE)
    yield element("line", x1=start, x2=end, y1=y, y2=y, stroke=svg.BLUE, stroke_width=2.5)
    yield element("circle", cx=axis.x(row.elo), cy=y, r=5, fill=svg.INK)
    yield text(_name(row), axis.left - _GAP, y, _FONT, anchor="end")
    yield text(_figures(row), axis.right + _GAP, y, _FONT, anchor="start")


def _captions(rows: list[Standing]) -> Iterator[str]:
    yield "Elo, with 95% intervals"
    if any(row.bound for row in rows):
        yield "An arrow marks an agent that won or lost every match."
    if has_groups(rows):
        yield "Lines separate groups that never met, and cannot be compared."


def _name(row: Standing) -> str:
    return brief(printable(row.name), 48)


def _figures(row: Standing) -> str:
    return f"{row.elo:z.0f} ({row.interval})"
