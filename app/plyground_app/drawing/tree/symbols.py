"""How a tree's nodes and edges are drawn."""

from collections.abc import Iterator
from typing import Any

from plyground_app.drawing.svg import (
    BLUE,
    FAINT,
    GOLD,
    GREEN,
    GRID,
    INK,
    ORANGE,
    element,
    text,
)
from plyground_app.drawing.tree.figure import DrawnNode
from plyground_app.drawing.tree.layout import Extent, Layout
from plyground_games.pictures.shapes import width_of

Ends = tuple[float, float, float, float]  # An edge's x and y at the parent, and at the child.

RADIUS, GAP = 20.0, 10.0
_VALUE, _SMALL = 21, 15  # Font sizes.
_BOARD = 48.0
_CUT = "#c62828"
_HIGHLIGHT, _HIGHLIGHT_MARGIN = "#fff3b0", 6.0
_COLOURS = {"max": (BLUE, "#dcecf7"), "min": (ORANGE, "#fbe6d6"), "chance": (GREEN, "#d9f2ea")}


def level_height(width: float) -> float:
    """A wide tree needs taller levels, or its edges would lie flat and their labels collide."""
    return min(190.0, max(100.0, width / 7))


def height_of(layout: Layout, level: float) -> float:
    """The tree's height below the centre of its root."""
    has_boards = any(shape.board for shape in layout.shape.walk())
    return level * (len(layout.outline) - 1) + RADIUS + (_BOARD + 10 if has_boards else 0)


def ends_below(x: float, y: float, offset: float, level: float) -> Ends:
    return x, y + RADIUS, x + offset, y + level - RADIUS


def node(shape: DrawnNode, x: float, y: float) -> str:
    """Draw a node's symbol, and for a leaf also its value and board."""
    if shape.kind != "leaf":
        return symbol(shape, x, y, RADIUS)
    ink, weight = (FAINT, None) if shape.is_pruned else (INK, "bold")
    style = {"fill": ink, "font_weight": weight, "font_style": _slant(shape)}
    value = text(shape.label, x, y, _VALUE - 2, "middle", **style)
    board = "".join(_board(shape.board, x, y + RADIUS + 8, ink))
    return symbol(shape, x, y, RADIUS) + value + board


def notes(shape: DrawnNode, x: float, y: float) -> str:
    """Draw the value and the window beside an inner node."""
    left, right = x - RADIUS - 8, x + RADIUS + 6
    style = {"font_weight": "bold", "font_style": _slant(shape)}
    parts = [text(shape.label, right, y - 9 if shape.detail else y, _VALUE, "start", **style)]
    parts.append(text(shape.detail, right, y + 12, _SMALL, "start"))
    for line, offset in zip(shape.window, (-10, 9), strict=False):
        parts.append(text(line, left, y + offset, _SMALL, "end"))
    return "".join(parts)


def _slant(shape: DrawnNode) -> str | None:
    return "italic" if shape.is_estimate else None


def edge(child: DrawnNode, ends: Ends) -> str:
    return element(
        "line",
        "",
        **dict(zip(("x1", "y1", "x2", "y2"), ends, strict=True)),
        stroke=FAINT if child.is_pruned else INK,
        stroke_width=4.5 if child.is_principal else 1.4,
        stroke_dasharray="5 5" if child.is_pruned else None,
        stroke_linecap="round",
    )


def edge_label(child: DrawnNode, ends: Ends) -> str:
    (x, y), width = _along(ends, 0.7), width_of(child.edge, _SMALL) + 4
    left = x - width / 2
    background = element("rect", x=left, y=y - 9, width=width, height=18, rx=5, fill="white")
    return background + text(child.edge, x, y, _SMALL, fill=FAINT if child.is_pruned else INK)


def cut_mark(ends: Ends) -> str:
    return cross(*_along(ends, 0.42))


def highlight(left: float, right: float, y: float, r: float) -> str:
    """Draw the patch that lies behind the first node at which two trees differ."""
    style: dict[str, Any] = {"stroke": GOLD, "fill": _HIGHLIGHT, "stroke_width": 2, "rx": r / 3}
    return element("rect", x=left, y=y - r, width=right - left, height=2 * r, **style)


def node_highlight(shape: DrawnNode, x: float, y: float) -> str:
    left, right = _own_extent(shape)
    return highlight(x + left, x + right, y, RADIUS + _HIGHLIGHT_MARGIN)


def extent(shape: DrawnNode) -> Extent:
    edge = width_of(shape.edge, _SMALL) * 0.68  # Edges converge above the nodes.
    left, right = _own_extent(shape)
    return min(left, -edge), max(right, edge)


def _own_extent(shape: DrawnNode) -> Extent:
    """The extent of a node with its notes and any highlight, but without its edge's label."""
    if shape.kind == "leaf":
        half = max(_leaf_width(shape) / 2, _BOARD / 2 if shape.board else 0)
        half += _HIGHLIGHT_MARGIN if shape.differs else 0
        return -half, half
    window = max((width_of(line, _SMALL) for line in shape.window), default=0)
    margin = _HIGHLIGHT_MARGIN if shape.differs else 0
    value = max(width_of(shape.label, _VALUE), width_of(shape.detail, _SMALL))
    return -(RADIUS + 8 + window), RADIUS + 8 + value + margin


def _leaf_width(shape: DrawnNode) -> float:
    return max(2 * RADIUS, width_of(shape.label, _VALUE - 2) + 14)


def symbol(shape: DrawnNode, x: float, y: float, r: float) -> str:
    stroke, fill = _COLOURS.get(shape.kind, (INK, "white"))
    style: dict[str, Any] = {"stroke": stroke, "fill": fill, "stroke_width": 2}
    if shape.is_pruned:
        style = {"stroke": FAINT, "fill": "white", "stroke_width": 1.5, "stroke_dasharray": "4 3"}
    if shape.kind == "chance":
        return element("circle", cx=x, cy=y, r=r, **style)
    if shape.kind == "leaf":
        width = _leaf_width(shape)
        return element("rect", x=x - width / 2, y=y - r, width=width, height=2 * r, rx=6, **style)
    tip = -r if shape.kind == "max" else r
    corners = [(x, y + tip), (x - 1.1 * r, y - tip), (x + 1.1 * r, y - tip)]
    points = " ".join(f"{a:.1f},{b:.1f}" for a, b in corners)
    triangle = element("polygon", points=points, stroke_linejoin="round", **style)
    if shape.seat is None:
        return triangle
    ink = FAINT if shape.is_pruned else INK
    return triangle + text(str(shape.seat + 1), x, y - 0.35 * tip, r, fill=ink)


def cross(x: float, y: float) -> str:
    return element("path", d=_x_path(x, y, 6), stroke=_CUT, stroke_width=3, stroke_linecap="round")


def _x_path(x: float, y: float, r: float) -> str:
    side = f"{2 * r:.1f}"
    return f"M{x - r:.1f} {y - r:.1f}l{side} {side}m0 -{side}l-{side} {side}"


def _board(rows: list[str], x: float, top: float, ink: str) -> Iterator[str]:
    size = _BOARD / max(len(rows), len(rows[0])) if rows else 0
    for j, row in enumerate(rows):
        for i, mark in enumerate(row):
            left, up, r = x + (i - len(row) / 2) * size, top + j * size, 0.28 * size
            cx, cy = left + size / 2, up + size / 2
            yield element("rect", x=left, y=up, width=size, height=size, fill="none", stroke=GRID)
            pen: dict[str, Any] = {"stroke": ink, "stroke_width": size / 9}
            if mark in "Xx":
                yield element("path", d=_x_path(cx, cy, r), **pen)
            elif mark in "Oo":
                yield element("circle", cx=cx, cy=cy, r=r, fill="none", **pen)
            elif mark != ".":
                yield text(mark, cx, cy, size, fill=ink)


def _along(ends: Ends, share: float) -> tuple[float, float]:
    x1, y1, x2, y2 = ends
    return x1 + share * (x2 - x1), y1 + share * (y2 - y1)
