"""A search as a picture for a slide."""

from collections.abc import Iterator

from plyground_cli.views.svg import (
    BLUE,
    FAINT,
    GREEN,
    GRID,
    INK,
    ORANGE,
    element,
    picture,
    text,
    width_of,
)
from plyground_cli.views.tree.figure import Figure, Shape
from plyground_cli.views.tree.layout import Layout, Reach, lay_out

_RADIUS = 20.0
_VALUE, _SMALL, _CAPTION = 21, 15, 16  # Sizes of type.
_MARGIN, _TOP, _GAP = 28.0, 100.0, 10.0
_BOARD = 48.0
_CUT = "#c62828"
_COLOURS = {"max": (BLUE, "#dcecf7"), "min": (ORANGE, "#fbe6d6"), "chance": (GREEN, "#d9f2ea")}


def as_svg(figure: Figure) -> str:
    layout = lay_out(figure.root, _reach, _GAP)
    left, right = min(r[0] for r in layout.outline), max(r[1] for r in layout.outline)
    legend_width, legend = _legend(figure)
    captions = [figure.summary, " ".join(figure.notes)]
    widest = max(width_of(figure.title, 22), *(width_of(c, _CAPTION) * 0.85 for c in captions))
    width = max(right - left, legend_width, widest) + 2 * _MARGIN

    # A wide tree needs taller levels, or its edges would lie flat and their labels collide.
    step = min(190.0, max(100.0, (right - left) / 7))
    has_boards = any(shape.board for shape in figure.root.walk())
    bottom = _TOP + step * (len(layout.outline) - 1) + _RADIUS + (_BOARD + 10) * has_boards + 40
    edges, nodes = list[str](), list[str]()
    _draw(layout, (width - left - right) / 2, _TOP, step, edges, nodes)
    return picture(
        width,
        bottom + 62 + 24 * bool(figure.notes),
        f"{figure.title}. {figure.summary}",
        [
            text(figure.title, width / 2, 36, 22, font_weight="bold"),
            *edges,
            *nodes,
            element(
                "g", legend, transform=f"translate({(width - legend_width) / 2:.1f} {bottom:.1f})"
            ),
            *(text(c, width / 2, bottom + 36 + 24 * n, _CAPTION) for n, c in enumerate(captions)),
        ],
    )


def _reach(shape: Shape) -> Reach:
    edge = width_of(shape.edge, _SMALL) * 0.62  # Edges draw together above the nodes.
    if shape.kind == "leaf":
        half = max(_leaf_width(shape) / 2, _BOARD / 2 * bool(shape.board), edge)
        return -half, half
    window = max((width_of(line, _SMALL) for line in shape.window), default=0)
    return -max(_RADIUS + 8 + window, edge), max(_RADIUS + 8 + width_of(shape.label, _VALUE), edge)


def _leaf_width(shape: Shape) -> float:
    return max(2 * _RADIUS, width_of(shape.label, _VALUE - 2) + 14)


def _draw(
    layout: Layout, x: float, y: float, step: float, edges: list[str], nodes: list[str]
) -> None:
    shape = layout.shape
    for offset, below in layout.children:
        ends = (x, y + _RADIUS, x + offset, y + step - _RADIUS)
        edges.append(_edge(below.shape, *ends))
        nodes += _edge_marks(below.shape, not shape.is_pruned, *ends)
        _draw(below, x + offset, y + step, step, edges, nodes)
    ink = FAINT if shape.is_pruned else INK
    nodes.append(_symbol(shape, x, y, _RADIUS))
    if shape.kind == "leaf":
        weight = None if shape.is_pruned else "bold"
        nodes.append(text(shape.label, x, y, _VALUE - 2, fill=ink, font_weight=weight))
        nodes += _board(shape.board, x, y + _RADIUS + 8, ink)
        return
    nodes.append(text(shape.label, x + _RADIUS + 6, y, _VALUE, "start", font_weight="bold"))
    for line, offset in zip(shape.window, (-10, 9), strict=False):
        nodes.append(text(line, x - _RADIUS - 8, y + offset, _SMALL, "end"))


def _symbol(shape: Shape, x: float, y: float, r: float) -> str:
    stroke, fill = _COLOURS.get(shape.kind, (INK, "white"))
    style: dict[str, object] = {"stroke": stroke, "fill": fill, "stroke_width": 2}
    if shape.is_pruned:
        style = {"stroke": FAINT, "fill": "white", "stroke_width": 1.5, "stroke_dasharray": "4 3"}
    if shape.kind == "chance":
        return element("circle", "", cx=x, cy=y, r=r, **style)
    if shape.kind == "leaf":
        width = _leaf_width(shape)
        return element(
            "rect", "", x=x - width / 2, y=y - r, width=width, height=2 * r, rx=6, **style
        )
    tip = -r if shape.kind == "max" else r
    corners = [(x, y + tip), (x - 1.1 * r, y - tip), (x + 1.1 * r, y - tip)]
    points = " ".join(f"{a:.1f},{b:.1f}" for a, b in corners)
    return element("polygon", "", points=points, stroke_linejoin="round", **style)


def _edge(child: Shape, x1: float, y1: float, x2: float, y2: float) -> str:
    return element(
        "line",
        x1=x1,
        y1=y1,
        x2=x2,
        y2=y2,
        stroke=FAINT if child.is_pruned else INK,
        stroke_width=4.5 if child.is_principal else 1.4,
        stroke_dasharray="5 5" if child.is_pruned else None,
        stroke_linecap="round",
    )


def _edge_marks(
    child: Shape, parent_was_seen: bool, x1: float, y1: float, x2: float, y2: float
) -> Iterator[str]:
    x, y, width = x1 + 0.7 * (x2 - x1), y1 + 0.7 * (y2 - y1), width_of(child.edge, _SMALL) + 4
    yield element("rect", x=x - width / 2, y=y - 9, width=width, height=18, rx=5, fill="white")
    yield text(child.edge, x, y, _SMALL, fill=FAINT if child.is_pruned else INK)
    if child.is_pruned and parent_was_seen:
        yield _cross(x1 + 0.42 * (x2 - x1), y1 + 0.42 * (y2 - y1))


def _cross(x: float, y: float) -> str:
    return element("path", d=_x_path(x, y, 6), stroke=_CUT, stroke_width=3, stroke_linecap="round")


def _x_path(x: float, y: float, r: float) -> str:
    return (
        f"M{x - r:.1f} {y - r:.1f}l{2 * r:.1f} {2 * r:.1f}m0 {-2 * r:.1f}l{-2 * r:.1f} {2 * r:.1f}"
    )


def _board(rows: list[str], x: float, top: float, ink: str) -> Iterator[str]:
    size = _BOARD / max(len(rows), len(rows[0])) if rows else 0
    for j, row in enumerate(rows):
        for i, mark in enumerate(row):
            left, up, r = x + (i - len(row) / 2) * size, top + j * size, 0.28 * size
            cx, cy = left + size / 2, up + size / 2
            yield element("rect", x=left, y=up, width=size, height=size, fill="none", stroke=GRID)
            if mark == "X":
                path = _x_path(cx, cy, r)
                yield element("path", d=path, stroke=ink, stroke_width=size / 9)
            elif mark != ".":
                yield element(
                    "circle", cx=cx, cy=cy, r=r, fill="none", stroke=ink, stroke_width=size / 9
                )


def _legend(figure: Figure) -> tuple[float, str]:
    """Its width, and its parts from x = 0. It explains only what the picture holds."""
    shapes = list(figure.root.walk())
    kinds = {shape.title: shape for shape in shapes if shape.children and not shape.is_pruned}
    entries = [(_symbol(shape, 10, 0, 9), title) for title, shape in kinds.items()]
    entries.append((_edge(figure.root, 0, 0, 20, 0), "best play"))
    if any(shape.is_pruned for shape in shapes):
        entries.append((_cross(10, 0), "pruned"))
    if any(sign in shape.label for shape in shapes for sign in "≤≥"):
        entries.append((text("≤ ≥", 8, 0, _CAPTION, font_weight="bold"), "only a bound"))
    if any(shape.window for shape in shapes):
        entries.append((text("→", 10, 0, _CAPTION), "on entry, then on leaving"))
    x, parts = 0.0, []
    for symbol, words in entries:
        label = text(words, 28, 0, _CAPTION, "start")
        parts.append(element("g", symbol + label, transform=f"translate({x:.1f} 0)"))
        x += 52 + width_of(words, _CAPTION) * 0.88
    return x - 24, "".join(parts)
