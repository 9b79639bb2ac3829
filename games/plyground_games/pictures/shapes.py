"""The SVG that a picture is made of. A cell is 100 units wide."""

import enum
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape
from typing import NamedTuple

from plyground_common.wording import printable
from plyground_games.pictures.colours import THEME

_PADDING = 8
_MOST_PIXELS = 640

Point = tuple[float, float]


class Layer(enum.IntEnum):
    """Later layers cover earlier ones. Shapes in one layer are drawn in no fixed order."""

    BOARD = enum.auto()
    TILES = enum.auto()  # Square and hexagonal cells.
    LINES = enum.auto()
    CIRCLES = enum.auto()
    PIECES = enum.auto()
    TEXT = enum.auto()
    EDGES_OF_MARKS = enum.auto()
    MARKS = enum.auto()


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def at(x: float, y: float, width: float, height: float) -> "Box":
        return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @staticmethod
    def around(boxes: Iterable["Box"], margin: float = 0) -> "Box":
        lefts, tops, rights, bottoms = zip(*(list(boxes) or [Box(0, 0, 0, 0)]), strict=True)
        return Box(
            min(lefts) - margin, min(tops) - margin, max(rights) + margin, max(bottoms) + margin
        )

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


class Shape(NamedTuple):
    layer: Layer
    style: str  # Attributes, which shapes that look alike share in one group.
    element: str
    box: Box


def style(kind: str, fill: str = "none", stroke: str = "", width: float = 3, more: str = "") -> str:
    """Write a shape's attributes. Its `kind`, such as `piece`, becomes a class.

    The colours must have been checked.
    """
    paints = {"fill": fill, "stroke": stroke} if stroke else {"fill": fill}
    classes, attributes = [kind], []
    for name, colour in paints.items():
        attributes.append(f'{name}="{THEME.get(colour, colour)}"')
        if colour in THEME:
            classes.append(f"{name}-{colour}")
    if stroke:
        attributes.append(f'stroke-width="{width:g}"')
    return " ".join([f'class="{" ".join(classes)}"', *attributes, more]).rstrip()


def rectangle(box: Box, radius: float = 0) -> str:
    place = f'x="{box.left:g}" y="{box.top:g}" width="{box.width:g}" height="{box.height:g}"'
    return f'<rect {place} rx="{radius:g}"/>' if radius else f"<rect {place}/>"


def circle(x: float, y: float, radius: float) -> str:
    return f'<circle cx="{x:g}" cy="{y:g}" r="{radius:g}"/>'


def path(x: float, y: float, outline: str) -> str:
    """`outline` is relative to the point."""
    return f'<path d="M{x:g} {y:g}{outline}"/>'


def polyline(points: Sequence[Point]) -> str:
    return f'<polyline points="{" ".join(f"{x:g},{y:g}" for x, y in points)}"/>'


def box_of(points: Iterable[Point]) -> Box:
    return Box.around(Box(x, y, x, y) for x, y in points)


@lru_cache(maxsize=4096)
def text(words: str, x: float, y: float, size: float, attributes: str) -> Shape:
    """Write one line that is centred on the point. Its width is an estimate."""
    element = f'<text x="{x:g}" y="{y + 0.35 * size:g}">{escape(printable(words))}</text>'
    box = Box.at(x, y, width_of(words, size), 1.2 * size)
    return Shape(Layer.TEXT, f'{attributes} font-size="{size:g}"', element, box)


def width_of(words: str, size: float) -> float:
    """Estimate a text's width generously, since the viewer chooses the font."""
    return size * sum(map(_width_in_ems, words.replace("\ufe0e", "")))


def _width_in_ems(character: str) -> float:
    if ord(character) > 0x2E80 or character in "→∞":
        return 1.0
    return 0.35 if character in " ,.()" else 0.66


def grouped(shapes: Iterable[Shape]) -> str:
    """Write shapes layer by layer, with one group for each style."""
    layers: dict[Layer, dict[str, list[str]]] = {}
    for shape in shapes:
        layers.setdefault(shape.layer, {}).setdefault(shape.style, []).append(shape.element)
    groups = (group for layer in sorted(layers) for group in layers[layer].items())
    return "".join(f"<g {attributes}>{''.join(parts)}</g>" for attributes, parts in groups)


def document(content: str, boxes: Iterable[Box], has_paper: bool = True) -> str:
    """Wrap content in an SVG that is large enough for the boxes."""
    box = Box.around(boxes, _PADDING)
    scale = min(0.45, _MOST_PIXELS / box.width)
    paper = f"<g {style('paper', 'paper')}>{rectangle(box)}</g>" if has_paper else ""
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" '
        f'viewBox="{box.left:g} {box.top:g} {box.width:g} {box.height:g}" '
        f'width="{scale * box.width:.0f}" height="{scale * box.height:.0f}" '
        'font-family="sans-serif" text-anchor="middle" '
        f'stroke-linecap="round" stroke-linejoin="round">{paper}{content}</svg>'
    )
