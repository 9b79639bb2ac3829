"""A position of Connect Four, kept as bits."""

from functools import cache
from typing import NamedTuple

from plyground_games import board_text
from plyground_games.bits import count_bits
from plyground_games.connect4_planes import planes_of
from plyground_games.connect4_solving import canonical_key_of, solver_bounds_of, solver_promise_of
from plyground_games.grid import Layout, mirrored
from plyground_games.pictures import grids
from plyground_games.seats import Mover

_FIRST, _SECOND, _NOBODY = Mover.FIRST, Mover.SECOND, Mover.NOBODY  # Looking a member up is slow.


class Board(NamedTuple):
    """A position. A move is a column's number, from 1 at the left.

    Each seat's stones are the bits of an integer. A column takes `height + 1` bits, from the bottom
    up. The spare bit stays empty, so that no line wraps into the next column.

    The engine compiles the methods above `cell`, so they use only the Python that Numba supports. A
    compiled board must fit in 63 bits.
    """

    first: int
    second: int
    plies: int
    won: bool  # Whether the seat that moved last has won.
    width: int
    height: int
    cells: int  # Every bit that is on the board.

    def mover(self) -> Mover:
        if self.won or self.plies == self.width * self.height:
            return _NOBODY
        return _SECOND if self.plies % 2 else _FIRST

    def moves(self) -> list[int]:
        empty = 0 if self.won else ~(self.first | self.second)
        stride = self.height + 1
        return [c for c in range(1, self.width + 1) if empty >> (c * stride - 2) & 1]

    def play(self, column: int) -> "Board":
        first, second, plies, _, width, height, cells = self
        filled = first | second
        # Adding a column's lowest bit carries up through its stones, into the first empty cell.
        stone = (filled + (1 << (column - 1) * (height + 1))) & ~filled
        if plies % 2:
            second |= stone
        else:
            first |= stone
        won = self.has_four(second if plies % 2 else first)
        return Board(first, second, plies + 1, won, width, height, cells)

    def utilities(self) -> tuple[float, float]:
        if not self.won:
            return (0.0, 0.0)
        return (1.0, -1.0) if self.plies % 2 else (-1.0, 1.0)

    def steps(self) -> tuple[int, int, int, int]:
        """Return the bit distances along a line: vertical, falling, horizontal and rising."""
        return (1, self.height, self.height + 1, self.height + 2)

    def has_four(self, stones: int) -> bool:
        height = self.height  # A loop over `steps` would cost a plain search a tenth of its time.
        up, falling = stones & stones >> 1, stones & stones >> height
        across, rising = stones & stones >> height + 1, stones & stones >> height + 2
        straight = up & up >> 2 | across & across >> 2 * height + 2
        return straight | falling & falling >> 2 * height | rising & rising >> 2 * height + 4 != 0

    def open_lines(self, stones: int, blockers: int) -> tuple[int, int]:
        """Count the unblocked lines of four cells that hold three stones, and two stones."""
        free = self.cells & ~blockers
        threes = twos = 0
        for step in self.steps():
            # Each line is one bit, at its first cell; a, b, c and d say which cells hold a stone.
            lines = free & free >> step
            lines &= lines >> 2 * step
            a, b, c, d = stones, stones >> step, stones >> 2 * step, stones >> 3 * step
            several = lines & (a & b | c & d | (a | b) & (c | d))
            odd = several & (a ^ b ^ c ^ d)
            threes += count_bits(odd)
            twos += count_bits(several ^ odd)
        return threes, twos

    def features(self) -> tuple[int, int, int]:
        """Return the first seat's lead in open threes, open twos and stones in the middle."""
        first_threes, first_twos = self.open_lines(self.first, self.second)
        second_threes, second_twos = self.open_lines(self.second, self.first)
        stride = self.height + 1
        column = (1 << self.height) - 1
        middle = column << self.width // 2 * stride | column << (self.width - 1) // 2 * stride
        return (
            first_threes - second_threes,
            first_twos - second_twos,
            count_bits(self.first & middle) - count_bits(self.second & middle),
        )

    def planes(self) -> tuple[int, ...]:
        return planes_of(self)

    def images(self) -> tuple["Board", "Board"]:
        """Return the position and its mirror image."""
        first, second, plies, won, width, height, cells = self
        first, second = mirrored(first, width, height), mirrored(second, width, height)
        return self, Board(first, second, plies, won, width, height, cells)

    def score(self) -> int:
        """Score 1 for a win with the winner's last stone, and 1 more for each unused stone."""
        margin = self.plies_left() // 2 + 1 if self.won else 0
        return margin if self.plies % 2 else -margin

    def plies_left(self) -> int:
        return self.width * self.height - self.plies

    def key(self) -> int:
        return self.first + (self.first | self.second)

    def sides(self) -> tuple[int, int]:
        """Return the mover's stones and the opponent's."""
        return (self.second, self.first) if self.plies % 2 else (self.first, self.second)

    def bottom(self) -> int:
        return self.cells & ~(self.cells << 1)

    def next_cells(self) -> int:
        return ((self.first | self.second) + self.bottom()) & self.cells

    def winning_cells(self, stones: int) -> int:
        """Return the empty cells that would give `stones` four in a line."""
        cells = stones << 1 & stones << 2 & stones << 3
        for step in self.steps()[1:]:
            before, after = stones << step, stones >> step
            cells |= before & stones << 2 * step & (stones << 3 * step | after)
            cells |= after & stones >> 2 * step & (stones >> 3 * step | before)
        return cells & self.cells & ~(self.first | self.second | stones)

    def safe_cells(self) -> int:
        """Return the cells where the mover can play without losing on the next move."""
        threats, playable = self.winning_cells(self.sides()[1]), self.next_cells()
        forced = threats & playable
        if forced & (forced - 1):
            return 0
        return (forced if forced else playable) & ~(threats >> 1)

    def two_ply_bounds(self) -> tuple[int, int]:
        """Bound the mover's margin by whether either seat wins with its next move."""
        left = self.plies_left()
        if self.winning_cells(self.sides()[0]) & self.next_cells():
            return (left + 1) // 2, (left + 1) // 2
        if not self.safe_cells():
            return -(left // 2), -(left // 2)
        return min(0, 1 - left // 2), (left - 1) // 2

    def score_bounds(self) -> tuple[int, int]:
        low, high = self.two_ply_bounds()
        if low == high:
            return low, high
        mine, theirs = self.sides()
        empty = self.cells & ~(mine | theirs)
        # If every column has an even number of cells left, the opponent can always answer in
        # the same column, and so take every second cell from the top down.
        claimable = 0
        for row in range(self.height - 1, -1, -2):
            claimable |= self.bottom() << row
        if not self.next_cells() & claimable:
            # Play never gets above a cell with which the opponent wins, or past a column's top.
            stops = self.winning_cells(theirs) & claimable | self.bottom() << self.height
            if not self.has_four(mine | empty & ~claimable & (stops - self.bottom()) & ~stops):
                high = -1 if self.has_four(theirs | empty & claimable) else 0
        return low, high

    def candidates(self) -> int:
        """Return the columns that are worth searching, with bit n for column n."""
        cells, columns = self.safe_cells(), 0
        for column in range(self.width):
            columns |= (cells >> column * (self.height + 1) & (1 << self.height) - 1 != 0) << column
        return columns << 1

    def promise(self, column: int) -> int:
        """Rank a move for search order: by live threats, and then by nearness to the middle.

        A move that lets the opponent block one of the mover's threats ranks last.
        """
        after, (mine, theirs) = self.play(column), self.sides()
        wins = after.winning_cells(after.sides()[1]) & ~(self.winning_cells(theirs) << 1)
        is_spoiling = wins & after.next_cells() & self.winning_cells(mine) != 0
        merit = 16 * count_bits(wins) + 24 * count_bits(wins & wins >> 1) - 40 * is_spoiling
        return merit - abs(2 * column - self.width - 1)

    def canonical_key(self) -> int:
        return canonical_key_of(self)

    def solver_bounds(self) -> tuple[int, int]:
        return solver_bounds_of(self)

    def solver_promise(self, column: int) -> int:
        return solver_promise_of(self, column)

    def cell(self, column: int, row: int) -> Mover | None:
        """Return the seat whose stone is in a cell. Column 1, row 1 is at the bottom left."""
        return layout_of(self.width, self.height).owner(self.first, self.second, column, row)

    def rows(self) -> list[str]:
        """Return the rows from the top down, as X (the first seat), O and `.`."""
        return layout_of(self.width, self.height).draw(self.first, self.second).split("/")

    def __repr__(self) -> str:
        return board_text.describe(self, self.rows())

    def _repr_svg_(self) -> str:
        return grids.connect4(self.rows()).svg()


@cache
def layout_of(width: int, height: int) -> Layout:
    rows = reversed(range(height))
    return Layout([[column * (height + 1) + row for column in range(width)] for row in rows])
