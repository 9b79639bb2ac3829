"""Line charts, as SVG."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeGuard

from plyground_app.drawing import svg
from plyground_app.drawing.svg import element, text
from plyground_common.wording import number

_WIDTH, _HEIGHT = 560.0, 330.0  # The size of one panel's plotting area.
_LEFT, _RIGHT, _TOP = 86.0, 30.0, 96.0
_STYLES = [  # Each line's colour, dashes and marker, and the radius of the marker or its corners.
    (svg.BLUE, None, "solid", 4.5),
    (svg.ORANGE, "9 5", "solid", 4.5),
    (svg.GREEN, None, "solid", 0.0),
    (svg.PINK, "9 5", "solid", 0.0),
    (svg.GOLD, "2 5", "ring", 7),
    (svg.INK, "2 5", "ring", 9),
]


@dataclass(frozen=True)
class Panel:
    title: str
    x_title: str
    y_title: str
    xs: Sequence[float | str]  # Texts are spaced evenly.
    lines: Mapping[str, Sequence[float | None]]  # Each line's value at each x, or None for a gap.
    is_logarithmic: bool = False
    marks_points: bool = True


def chart(title: str, panels: Sequence[Panel], most_columns: int | None = None) -> str:
    columns = min(len(panels), most_columns or len(panels))
    legend_rows = math.ceil(max(len(panel.lines) for panel in panels) / 2)
    width, height = _LEFT + _WIDTH + _RIGHT, _TOP + _HEIGHT + 104 + 24 * legend_rows
    parts = [text(title, width * columns / 2, 32, 22, font_weight="bold")]
    for place, panel in enumerate(panels):
        row, column = divmod(place, columns)
        shift = f"translate({column * width + _LEFT} {row * height + _TOP})"
        parts.append(element("g", "\n".join(_Plot(panel).parts()), transform=shift))
    return svg.picture(width * columns, height * math.ceil(len(panels) / columns), title, parts)


class _Plot:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._xs = [place if isinstance(x, str) else x for place, x in enumerate(panel.xs)]
        values = [value for line in panel.lines.values() for value in line if self._can_show(value)]
        self._ticks = _ticks(min(values, default=1), max(values, default=1), panel.is_logarithmic)

    def parts(self) -> Iterator[str]:
        panel = self._panel
        yield text(panel.title, _WIDTH / 2, -24, 18)
        for tick in self._ticks:
            y, colour = self._y(tick), svg.FAINT if tick == 0 else svg.GRID
            yield element("line", x1=0, x2=_WIDTH, y1=y, y2=y, stroke=colour)
            yield text(f"{tick:,.0f}" if abs(tick) >= 1000 else number(tick), -8, y, 14, "end")
        every = math.ceil(len(self._xs) / 16)
        for x, label in list(zip(self._xs, panel.xs, strict=True))[::every]:
            written = label if isinstance(label, str) else number(label)
            for row, words in enumerate(written.split("\n")):
                yield text(words, self._x(x), _HEIGHT + 18 + 16 * row, 14 - 2 * row)
        yield text(panel.x_title, _WIDTH / 2, _HEIGHT + 60, 16)
        yield text(panel.y_title, -_HEIGHT / 2, -70, 16, transform="rotate(-90)")
        for place, (name, values) in enumerate(panel.lines.items()):
            pairs = zip(self._xs, values, strict=True)
            points = [(self._x(x), self._y(v)) for x, v in pairs if self._can_show(v)]
            yield from _line(place, points, panel.marks_points)
            x, y = place % 2 * _WIDTH / 2 + 10, _HEIGHT + 96 + place // 2 * 24
            yield from _line(place, [(x, y), (x + 34, y)], panel.marks_points)
            yield text(name, x + 46, y, 15, "start")

    def _can_show(self, value: float | None) -> TypeGuard[float]:
        return value is not None and (value > 0 or not self._panel.is_logarithmic)

    def _x(self, x: float) -> float:
        low, high = min(self._xs), max(self._xs)
        return 20 + (_WIDTH - 40) * ((x - low) / (high - low) if high > low else 0.5)

    def _y(self, value: float) -> float:
        ends = (value, self._ticks[0], self._ticks[-1])
        here, low, high = map(math.log, ends) if self._panel.is_logarithmic else ends
        return _HEIGHT * (high - here) / (high - low)


def _line(place: int, points: list[tuple[float, float]], marks_points: bool) -> Iterator[str]:
    """Draw a line. Lines differ in dashes and markers too, for readers who are colour blind."""
    colour, dashes, marker, size = _STYLES[place % len(_STYLES)]
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    pen: dict[str, Any] = {"fill": "none", "stroke": colour}
    yield element("polyline", points=path, **pen, stroke_width=2.5, stroke_dasharray=dashes)
    for x, y in points if marks_points else ():
        if marker == "ring":
            yield element("circle", cx=x, cy=y, r=size, **pen, stroke_width=1.5)
        else:
            yield element("rect", x=x - 4.5, y=y - 4.5, width=9, height=9, rx=size, fill=colour)


def _ticks(low: float, high: float, is_logarithmic: bool) -> list[float]:
    if is_logarithmic:
        first = math.floor(math.log10(low))
        last = max(math.ceil(math.log10(high)), first + 1)
        step = math.ceil((last - first) / 8)
        return [10.0**power for power in range(first, last + step, step)]
    if low == high == 0:
        high = 1
    return round_ticks(min(low, 0), max(high, 0), 6)


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers that span `low` to `high`, with at most about `most` gaps between them."""
    unit = 10.0 ** math.floor(math.log10((high - low) / most))
    size = next(unit * n for n in (1, 2, 5, 10) if unit * n * most >= high - low)
    return [n * size for n in range(math.floor(low / size), math.ceil(high / size - 1e-9) + 1)]
