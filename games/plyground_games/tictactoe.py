"""Tic-tac-toe on a square board: fill a row, a column or a diagonal."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from plyground_common.options import require_range
from plyground_games import board_text
from plyground_games.game import Game
from plyground_games.grid import Layout
from plyground_games.pictures import grids
from plyground_games.pictures.picture import Picture
from plyground_games.seats import Mover
from plyground_games.traits import Traits

_FILES = "abcde"


class Grid(NamedTuple):
    """A position. A move is a cell's number: 0 for a1 at the bottom left, 1 for b1, and so on.

    Bit n of `crosses` or `noughts` is set when cell n holds that mark.
    """

    crosses: int
    noughts: int
    size: int
    won: bool  # Whether the seat that moved last has won.

    def mover(self) -> Mover:
        plies = (self.crosses | self.noughts).bit_count()
        if self.won or plies == self.size**2:
            return Mover.NOBODY
        return Mover.SECOND if plies % 2 else Mover.FIRST

    def moves(self) -> list[int]:
        taken = self.crosses | self.noughts
        return [] if self.won else [cell for cell in range(self.size**2) if not taken >> cell & 1]

    def play(self, cell: int) -> "Grid":
        if self.crosses.bit_count() == self.noughts.bit_count():
            crosses = self.crosses | 1 << cell
            return Grid(crosses, self.noughts, self.size, _has_line(crosses, self.size))
        noughts = self.noughts | 1 << cell
        return Grid(self.crosses, noughts, self.size, _has_line(noughts, self.size))

    def utilities(self) -> tuple[float, float]:
        if not self.won:
            return (0.0, 0.0)
        return (1.0, -1.0) if _has_line(self.crosses, self.size) else (-1.0, 1.0)

    def cell(self, column: int, row: int) -> Mover | None:
        """Return the seat whose mark is in a cell. Column 1, row 1 is a1, at the bottom left."""
        return _layout(self.size).owner(self.crosses, self.noughts, column, row)

    def rows(self) -> list[str]:
        """Return the rows from the top down, as X, O and `.`."""
        return _layout(self.size).draw(self.crosses, self.noughts).split("/")

    def __repr__(self) -> str:
        return board_text.describe(self, self.rows())

    def _repr_svg_(self) -> str:
        return grids.tictactoe(self.rows()).svg()


@dataclass(frozen=True)
class TicTacToe(Game[Grid]):
    size: int = 3

    name = "tictactoe"
    summary = "Fill a row, a column or a diagonal. Moves are cells: a1 is at the bottom left."
    evaluation_scale = 6.0

    def __post_init__(self) -> None:
        require_range("size", self.size, 2, len(_FILES))

    @property
    def traits(self) -> Traits:
        return Traits(max_moves=self.size**2)

    @property
    def fillings(self) -> int:
        return int(3 ** (self.size**2))

    @cached_property
    def weights(self) -> dict[str, float]:
        """On 3×3 this is the textbook's 3·X2 + X1 − (3·O2 + O1)."""
        return {f"lines_of_{marks}": 3 ** (marks - 1) for marks in range(1, self.size)}

    def features(self, position: Grid) -> list[int]:
        """For each n, count the lines that hold n Xs and no O, less those with n Os and no X."""
        lead = [0] * (self.size + 1)
        for line in _lines(self.size):
            crosses, noughts = position.crosses & line, position.noughts & line
            if not noughts:
                lead[crosses.bit_count()] += 1
            elif not crosses:
                lead[noughts.bit_count()] -= 1
        return lead[1 : self.size]

    def start(self) -> Grid:
        return Grid(0, 0, self.size, False)

    def move_text(self, position: Grid, move: int) -> str:
        rank, file = divmod(move, self.size)
        return f"{_FILES[file]}{rank + 1}"

    def view(self, position: Grid, seat: Mover) -> str:
        lines = [f"{self.size - i} {' '.join(row)}" for i, row in enumerate(position.rows())]
        return "\n".join([*lines, f"  {' '.join(_FILES[: self.size])}"])

    def picture(self, position: Grid) -> Picture:
        return grids.tictactoe(position.rows())

    def state(self, position: Grid) -> str:
        return "/".join(position.rows())

    def restore(self, state: str) -> Grid:
        crosses, noughts = _layout(self.size).read(state)
        won = _has_line(crosses, self.size) or _has_line(noughts, self.size)
        return Grid(crosses, noughts, self.size, won)

    def symmetries(self, position: Grid) -> set[Grid]:
        images = set()
        rows = position.rows()
        for _ in range(4):
            rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
            images |= {self.restore("/".join(rows)), self.restore("/".join(reversed(rows)))}
        return images


@cache
def _layout(size: int) -> Layout:
    return Layout([[rank * size + file for file in range(size)] for rank in reversed(range(size))])


@cache
def _lines(size: int) -> list[int]:
    rows = _layout(size).cells
    diagonals = [[row[i] for i, row in enumerate(board)] for board in (rows, rows[::-1])]
    return [sum(line) for line in (*rows, *zip(*rows, strict=True), *diagonals)]


@lru_cache(maxsize=4096)
def _has_line(marks: int, size: int) -> bool:
    return any(marks & line == line for line in _lines(size))
