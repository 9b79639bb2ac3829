"""A game's description of how a position looks."""

import textwrap
from collections.abc import Hashable, Iterable, Mapping, Sequence
from string import ascii_lowercase

from plyground_games.pictures import parts, shapes
from plyground_games.pictures.colours import checked_colour
from plyground_games.pictures.parts import CELL_SHAPES, SEAT_PIECES, Cell, Piece, checked_piece
from plyground_games.pictures.shapes import Box, Layer, Point, Shape, style
from plyground_games.seats import Mover

MOST_PARTS = 5000  # Of cells, labels and lines together.
_UNIT = 100
_HEXAGONS_ROW = 86.6  # Rows of hexagons interlock.


class Picture:
    """Cells with names, and what is on and around them.

    Places are in cells: x grows to the right, and y downwards.
    """

    def __init__(
        self,
        shape: str = "square",
        *,
        pieces: Sequence[Piece] = SEAT_PIECES,
        background: str = "",
        top_seat: Mover | None = None,
    ) -> None:
        """`pieces` has each seat's piece. The picture is turned for a person in the `top_seat`."""
        self.caption = ""  # Drawn under the board: a score, or a key.
        self.note = ""  # A sentence that the pages say of this position.
        self.pieces = (*map(checked_piece, pieces), *SEAT_PIECES[len(pieces) :])
        self.top_seat = top_seat
        self.cells: dict[str, Cell] = {}
        self.stands_for: dict[str, str] = {}
        self._shape = _checked(shape)
        self._background = background and checked_colour(background)
        self._labels: list[tuple[Point, str, float]] = []
        self._lines: list[tuple[list[str], str, float]] = []
        self._winning_lines: list[list[str]] = []

    def cell(
        self,
        name: Hashable,
        x: float,
        y: float,
        piece: Piece | Mover | None = None,
        *,
        text: object = "",
        colour: str | Mover = "plain",
        corner: object = "",
        shape: str = "",
        width: float = 1,
        height: float = 1,
        stands_for: Hashable = None,
    ) -> None:
        """Add a cell, centred on x and y. A click on it goes to the cell that it `stands_for`."""
        self._require_room()
        if piece is not None:
            piece = self.pieces[piece] if isinstance(piece, int) else checked_piece(piece)
        box = Box.at(*self._point(x, y), _UNIT * width, _UNIT * height)
        shape = _checked(shape or self._shape)
        self.cells[cell_name(name)] = Cell(
            box, shape, checked_colour(colour), piece, str(text), str(corner)
        )
        if stands_for is not None:
            self.stands_for[cell_name(name)] = cell_name(stands_for)

    def grid(
        self,
        rows: Sequence[Sequence[str]],
        marks: Mapping[str, Piece | Mover],
        *,
        files: Sequence[str] = ascii_lowercase,
        ranks: Sequence[object] = (),
        colours: Sequence[str] = ("plain",),
    ) -> None:
        """Add a labelled board, from its rows of marks. A cell is named by file and rank, like a1.

        Rows and `ranks` run from the top down. By default, rank 1 is at the bottom. A space is no
        cell, and each row of hexagons begins half a cell to the right of the row above.
        """
        height, width = len(rows), max(map(len, rows))
        ranks = ranks or range(height, 0, -1)
        slant = 0.5 if self._shape == "hexagon" else 0
        for y, row in enumerate(rows):
            self.label(slant * y - 0.8, y, ranks[y])
            for x, mark in enumerate(row):
                if mark != " ":
                    name, colour = f"{files[x]}{ranks[y]}", colours[(x + y) % len(colours)]
                    self.cell(name, x + slant * y, y, marks.get(mark), colour=colour)
        for x in range(width):
            self.label(x + slant * height - slant / 2, height - 0.2 + slant / 3, files[x])

    def label(self, x: float, y: float, text: object, size: float = 0.3) -> None:
        self._require_room()
        self._labels.append((self._point(x, y), str(text), _UNIT * size))

    def line(
        self, cells: Iterable[Hashable], colour: str | Mover = "quiet", width: float = 0.03
    ) -> None:
        """Join the centres of cells, behind the pieces."""
        self._require_room()
        self._lines.append((list(map(cell_name, cells)), checked_colour(colour), _UNIT * width))

    def winning_line(self, cells: Iterable[Hashable]) -> None:
        self._winning_lines.append(list(map(cell_name, cells)))

    def svg(self) -> str:
        drawn = self.shapes()
        return shapes.document(shapes.grouped(drawn), (shape.box for shape in drawn))

    def _repr_svg_(self) -> str:
        return self.svg()

    def turn_for(self, seat: Mover | None) -> None:
        """Turn the picture half a circle, if this seat is at its top."""
        if seat is None or seat != self.top_seat:
            return
        for name, cell in self.cells.items():
            left, top, right, bottom = cell.box
            self.cells[name] = cell._replace(box=Box(-right, -bottom, -left, -top))
        self._labels = [((-x, -y), text, size) for (x, y), text, size in self._labels]

    def shapes(self) -> list[Shape]:
        drawn: list[Shape] = []
        if self._background:
            box = Box.around((cell.box for cell in self.cells.values()), 6)
            board = shapes.rectangle(box, 14)
            drawn.append(Shape(Layer.BOARD, style("background", self._background), board, box))
        for cell in self.cells.values():
            drawn += parts.cell_shapes(cell, self._background or "rule")
        for names, colour, width in self._lines:
            points = tuple(cell.box.centre for cell in self._named(names))
            drawn.append(parts.line_shape(points, colour, width))
        quiet = style("label", "quiet")
        drawn += [shapes.text(text, x, y, size, quiet) for (x, y), text, size in self._labels]
        for names in self._winning_lines:
            drawn += parts.winning_line_shapes(self._named(names))
        boxes = [*(cell.box for cell in self.cells.values()), *(shape.box for shape in drawn)]
        return drawn + _caption_shapes(self.caption, Box.around(boxes))

    def _named(self, names: list[str]) -> list[Cell]:
        for name in names:
            if name not in self.cells:
                raise ValueError(f"A line goes through {name}, but the picture has no such cell")
        return [self.cells[name] for name in names]

    def _point(self, x: float, y: float) -> Point:
        return _UNIT * x, (_HEXAGONS_ROW if self._shape == "hexagon" else _UNIT) * y

    def _require_room(self) -> None:
        if len(self.cells) + len(self._labels) + len(self._lines) >= MOST_PARTS:
            raise ValueError(f"A picture may have {MOST_PARTS:,} cells, labels and lines")


def cell_name(name: object) -> str:
    """Write a name as text, so that 3 is "3", and a named tuple is the same as a plain one."""
    return f"({', '.join(map(cell_name, name))})" if isinstance(name, tuple | list) else str(name)


def _checked(shape: str) -> str:
    if shape not in CELL_SHAPES:
        raise ValueError(f"A cell's shape is one of {', '.join(CELL_SHAPES)}, not {shape!r}")
    return shape


def _caption_shapes(caption: str, above: Box) -> list[Shape]:
    """Write a caption under the board, in lines about as wide as the board."""
    size = round(max(26, above.width / 34))
    columns = max(20, int(1.1 * above.width / shapes.width_of("n", size)))
    lines = [line for part in str(caption).split("\n") for line in textwrap.wrap(part, columns)]
    x, ink = above.centre[0], style("caption", "ink")
    return [
        shapes.text(line, x, above.bottom + size * (1 + 1.3 * number), size, ink)
        for number, line in enumerate(lines)
    ]
