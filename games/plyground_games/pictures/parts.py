"""Draws the parts of a picture: cells, pieces, and the marks for a move and a winning line."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from plyground_games.pictures import shapes
from plyground_games.pictures.colours import DARK, LIGHT, checked_colour, ink_on
from plyground_games.pictures.shapes import Box, Layer, Point, Shape, style
from plyground_games.seats import ALL_SEATS, Mover

CELL_SHAPES = ("square", "hexagon", "circle", "point")

_HEXAGON = "m0-57.7l50 28.85v57.7l-50 28.85-50-28.85v-57.7z"
_CROSS = "m-24-24l48 48m0-48l-48 48"
_CROWN = "m-19 14l-4-27 14 11 9-17 9 17 14-11-4 27z"
# Each seat has its own symbol, so that colour is never needed. The first points up, as MAX does.
_SYMBOLS = {
    "triangle": "m0-32l33 58h-66z",
    "wedge": "m0 32l33-58h-66z",
    "square": "m-26-26h52v52h-52z",
    "dot": "m-29 0a29 29 0 0 0 58 0a29 29 0 0 0-58 0z",
    "diamond": "m0-35l32 35-32 35-32-35z",
    "plus": "m-11-32h22v21h21v22h-21v21h-22v-21h-21v-22h21z",
    "star": "m0-35l9 24h26l-20 16 8 27-23-16-23 16 8-27-20-16h26z",
    "hourglass": "m-29-29h58l-20 29 20 29h-58l20-29z",
}
_SOLID = ("disc", "crown", *_SYMBOLS)
PIECE_SHAPES = ("cross", "ring", *_SOLID)
_MARKS = ("cross", "ring", "crown")
_LAST_MOVE, _BETTER_MOVE = "#ff9d1f", "#35e07c"


class Piece(NamedTuple):
    """A piece. Its `shape` is one of `PIECE_SHAPES`, or else a character to draw, such as ♞."""

    shape: str = "disc"
    colour: str | Mover = "ink"
    mark: str = ""  # A cross, a ring or a crown, which is drawn on the piece.


SEAT_PIECES = tuple(
    Piece(shape, seat.word) for shape, seat in zip(_SYMBOLS, ALL_SEATS, strict=True)
)


class Cell(NamedTuple):
    box: Box
    shape: str
    colour: str
    piece: Piece | None
    text: str
    corner: str


@lru_cache(maxsize=256)
def checked_piece(piece: Piece) -> Piece:
    if not isinstance(piece, Piece):
        raise TypeError(f"A piece is written like Piece('disc', 'red'), not {piece!r}")
    shape = str(piece.shape).rstrip("\ufe0e\ufe0f")
    if shape not in PIECE_SHAPES and len(shape) != 1:
        shapes_in_words = f"one character, or one of {', '.join(PIECE_SHAPES)}"
        raise ValueError(f"A piece's shape is {shapes_in_words}, not {piece.shape!r}")
    if piece.mark and piece.mark not in _MARKS:
        raise ValueError(f"A piece's mark is one of {', '.join(_MARKS)}, not {piece.mark!r}")
    return Piece(shape, checked_colour(piece.colour), piece.mark)


def outline(cell: Cell, inset: float = 0) -> str:
    x, y = cell.box.centre
    box = Box.around([cell.box], -min(inset, cell.box.width / 4))
    if cell.shape == "hexagon":
        return shapes.path(x, y, _HEXAGON)
    return shapes.rectangle(box, 0 if cell.shape == "square" else min(box.width, box.height) / 2)


@lru_cache(maxsize=4096)  # Most cells stay the same from one move to the next.
def cell_shapes(cell: Cell, edge: str) -> tuple[Shape, ...]:
    x, y = cell.box.centre
    drawn = []
    if cell.shape in ("square", "hexagon"):
        box = Box.around([cell.box], 8 if cell.shape == "hexagon" else 0)
        drawn.append(Shape(Layer.TILES, style("cell", cell.colour, edge), outline(cell), box))
    elif cell.shape == "circle":
        drawn.append(Shape(Layer.CIRCLES, style("cell", cell.colour), outline(cell, 8), cell.box))
    if cell.piece:
        drawn += piece_shapes(cell.piece, x, y)
    under_text = cell.piece.colour if cell.piece and cell.piece.shape in _SOLID else cell.colour
    ink = ink_on(checked_colour(under_text))
    if cell.text:
        size = min(42, round(0.75 * cell.box.width / shapes.width_of(cell.text, 1)))
        drawn.append(
            shapes.text(cell.text, x, y, size, style("text", ink, more='font-weight="700"'))
        )
    if cell.corner:
        attributes = style("corner", ink_on(cell.colour))
        drawn.append(
            shapes.text(cell.corner, cell.box.left + 15, cell.box.top + 13, 19, attributes)
        )
    return tuple(drawn)


def piece_shapes(piece: Piece, x: float, y: float) -> list[Shape]:
    box, colour = Box.at(x, y, 84, 84), checked_colour(piece.colour)
    if piece.shape not in PIECE_SHAPES:
        edge = "#fff8" if ink_on(colour) == LIGHT else DARK
        attributes = style("piece", colour, edge, 4, 'paint-order="stroke"')
        # The variation selector keeps a character such as ♟ from being drawn as an emoji.
        return [shapes.text(f"{piece.shape}\ufe0e", x, y, 82, attributes)]
    if piece.shape in ("cross", "ring"):
        attributes = style("piece", stroke=colour, width=11)
    else:
        attributes = style("piece", colour, "#777e87" if piece.shape == "disc" else "", 2)
    drawn = [Shape(Layer.PIECES, attributes, _piece_element(piece.shape, x, y), box)]
    if piece.mark == "crown":
        drawn.append(Shape(Layer.TEXT, style("mark", "#e2a712"), shapes.path(x, y, _CROWN), box))
    elif piece.mark:
        element = shapes.path(x, y, "m-13-13l26 26m0-26l-26 26")
        if piece.mark == "ring":
            element = shapes.circle(x, y, 17)
        attributes = style("mark", stroke="#000", width=7, more='stroke-opacity="0.45"')
        drawn.append(Shape(Layer.TEXT, attributes, element, box))
    return drawn


def _piece_element(shape: str, x: float, y: float) -> str:
    if shape in ("disc", "ring"):
        return shapes.circle(x, y, 41 if shape == "disc" else 27)
    return shapes.path(x, y, (_SYMBOLS | {"cross": _CROSS, "crown": _CROWN})[shape])


@lru_cache(maxsize=4096)
def line_shape(points: tuple[Point, ...], colour: str, width: float) -> Shape:
    attributes = style("line", stroke=colour, width=width)
    return Shape(Layer.LINES, attributes, shapes.polyline(points), shapes.box_of(points))


def last_move_shapes(cells: Sequence[Cell]) -> list[Shape]:
    return [
        shape for cell in cells for shape in _mark("last", outline(cell, 4), cell.box, _LAST_MOVE)
    ]


def better_move_shapes(cells: Sequence[Cell]) -> list[Shape]:
    """Tint and outline each cell, and draw an arrow along a move of several."""
    dashes = 'stroke-dasharray="14 13"'
    tint = style("tint", _BETTER_MOVE, more='fill-opacity="0.35"')
    drawn = []
    for cell in cells:
        drawn.append(Shape(Layer.TEXT, tint, outline(cell, 4), cell.box))
        drawn += _mark("better", outline(cell, 4), cell.box, _BETTER_MOVE, dashes)
    if len(cells) > 1:
        points = [cell.box.centre for cell in cells]
        arrow = shapes.polyline(points) + shapes.polyline(_arrowhead(*points[-2:]))
        drawn += _mark("arrow", arrow, shapes.box_of(points), _BETTER_MOVE)
    return drawn


def winning_line_shapes(cells: Sequence[Cell]) -> list[Shape]:
    points = [cell.box.centre for cell in cells]
    return _mark("win", shapes.polyline(points), shapes.box_of(points), "#fff")


def _arrowhead(start: Point, tip: Point) -> list[Point]:
    angle = math.atan2(start[1] - tip[1], start[0] - tip[0])
    left, right = (
        (tip[0] + 28 * math.cos(angle + turn), tip[1] + 28 * math.sin(angle + turn))
        for turn in (-0.55, 0.55)
    )
    return [left, tip, right]


def _mark(kind: str, element: str, box: Box, colour: str, more: str = "") -> list[Shape]:
    """A bright line with a dark edge, which shows on a board of any colour."""
    return [
        Shape(Layer.EDGES_OF_MARKS, style("edge", "none", DARK, 12, more), element, box),
        Shape(Layer.MARKS, style(kind, "none", colour, 6, more), element, box),
    ]
