"""The pictures of the built-in board games, each from its rows of marks, from the top down."""

from collections.abc import Iterator, Sequence

from plyground_games.pictures.parts import Piece
from plyground_games.pictures.picture import Picture
from plyground_games.seats import Mover

STONES = BLACK, WHITE = Piece("disc", "black"), Piece("disc", "white")

_SEATS = {"X": Mover.FIRST, "O": Mover.SECOND}
_LIGHT, _DARK = "#efdfc0", "brown"
_FIGURINES = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))


def connect4(rows: Sequence[str]) -> Picture:
    """A cell is named by its column and its row, from (1, 1) at the bottom left."""
    stones = [Piece("disc", "red", "cross"), Piece("disc", "yellow", "ring")]
    picture, height = Picture("circle", pieces=stones, background="blue"), len(rows)
    for x, marks in enumerate(zip(*rows, strict=True)):
        picture.label(x, height - 0.15, x + 1)
        lowest_empty = (x + 1, height - marks.count(".") + 1)
        for y, mark in enumerate(marks):
            name = (x + 1, height - y)
            picture.cell(name, x, y, _SEATS.get(mark), colour="paper", stands_for=lowest_empty)
    for line in _lines_of(4, rows):
        picture.winning_line((x + 1, height - y) for x, y in line)
    return picture


def tictactoe(rows: Sequence[str]) -> Picture:
    picture = Picture(pieces=[Piece("cross", "first"), Piece("ring", "second")])
    picture.grid(rows, _SEATS)
    for line in _lines_of(len(rows), rows):
        picture.winning_line(f"{'abcde'[x]}{len(rows) - y}" for x, y in line)
    return picture


def othello(rows: Sequence[str]) -> Picture:
    picture = Picture(pieces=STONES, background="#0e4a32")
    picture.grid(rows, _SEATS, ranks=range(1, 9), colours=["green"])
    black, white = ("".join(rows).count(mark) for mark in "XO")
    picture.caption = f"black {black}, white {white}"
    return picture


def checkers(rows: Sequence[str]) -> Picture:
    """The dark squares are named by their numbers."""
    picture = Picture(pieces=STONES, background=_DARK, top_seat=Mover.FIRST)
    kings = {"X": BLACK._replace(mark="crown"), "O": WHITE._replace(mark="crown")}
    pieces = {"x": BLACK, "o": WHITE, **kings}
    for y, row in enumerate(rows):
        for x, mark in enumerate(row):
            if (x + y) % 2:
                number = 4 * y + x // 2 + 1
                picture.cell(number, x, y, pieces.get(mark), colour=_DARK, corner=number)
            else:
                picture.cell((x, y), x, y, colour=_LIGHT)
    return picture


def chess(rows: Sequence[str]) -> Picture:
    pieces = {mark: Piece(figurine, BLACK.colour) for mark, figurine in _FIGURINES.items()}
    pieces |= {mark.upper(): Piece(figurine, "#ffffff") for mark, figurine in _FIGURINES.items()}
    picture = Picture(pieces=[pieces["K"], pieces["k"]], background=_DARK, top_seat=Mover.SECOND)
    picture.grid(rows, pieces, colours=[_LIGHT, _DARK])
    return picture


def _lines_of(length: int, rows: Sequence[str]) -> Iterator[list[tuple[int, int]]]:
    """Yield the x and y of the cells in each line of one seat's marks."""
    marks = {
        (x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row) if mark != "."
    }
    for (x, y), mark in marks.items():
        for across, down in ((1, 0), (0, 1), (1, 1), (1, -1)):
            if marks.get((x + across, y + down)) == mark:
                line = [(x + across * step, y + down * step) for step in range(length)]
                if all(marks.get(cell) == mark for cell in line):
                    yield line
