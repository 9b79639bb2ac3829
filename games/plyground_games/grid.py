"""Reads and writes boards that are kept as bits. Rows of text run from the top down."""

from collections.abc import Sequence
from operator import itemgetter

from plyground_games.bits import wrap
from plyground_games.seats import Mover

# A cell is one hexadecimal digit: 1 for the first seat's stone, and 2 for the second's.
_MARKS = str.maketrans("0123", ".XO/")
_X_BITS, _O_BITS = str.maketrans("XO./", "1000"), str.maketrans("XO./", "0100")

# A reflection swaps blocks of one, two and four squares. Each swap is a distance and a mask.
_COLUMN_SWAPS = ((1, 0x5555555555555555), (2, 0x3333333333333333), (4, 0x0F0F0F0F0F0F0F0F))
_ROW_SWAPS = ((8, 0x00FF00FF00FF00FF), (16, 0x0000FFFF0000FFFF), (32, 0x00000000FFFFFFFF))
_DIAGONAL_SWAPS = ((7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0x00000000F0F0F0F0))


class Layout:
    """Maps cells to bits. A referee draws every position, so drawing avoids loops over cells."""

    def __init__(self, bits: Sequence[Sequence[int]]) -> None:
        """`bits` holds each cell's bit number, row by row."""
        self.cells = [[1 << bit for bit in row] for row in bits]
        self._size = max(map(max, bits)) + 1
        # The digit past the last bit stands for "/".
        order = [bit for row in bits for bit in (*row, self._size)][:-1]
        self._to_text = itemgetter(*(self._size - bit for bit in order))
        places = {bit: place for place, bit in enumerate(order)}
        slash = len(bits[0])  # A bit that is in no cell is read from a "/", as 0.
        self._to_bits = itemgetter(*(places.get(bit, slash) for bit in reversed(range(self._size))))
        self._shape = "/".join("." * len(row) for row in bits)

    def owner(self, first: int, second: int, column: int, row: int) -> Mover | None:
        width, height = len(self.cells[0]), len(self.cells)
        if not (1 <= column <= width and 1 <= row <= height):
            raise IndexError(
                f"Columns run from 1 to {width} and rows from 1 to {height}: "
                f"there is no cell ({column}, {row})."
            )
        bit = self.cells[-row][column - 1]
        return Mover.FIRST if first & bit else Mover.SECOND if second & bit else None

    def draw(self, first: int, second: int) -> str:
        """Return rows of X, O and `.`, joined by `/`."""
        digits = int(f"{first:b}", 16) + 2 * int(f"{second:b}", 16) + (3 << 4 * self._size)
        return "".join(self._to_text(f"{digits:x}".translate(_MARKS)))

    def read(self, state: str) -> tuple[int, int]:
        """Return each seat's bits. This is the inverse of `draw`."""
        if state.replace("X", ".").replace("O", ".") != self._shape:
            raise ValueError(
                f"A position is {len(self.cells)} rows of {len(self.cells[0])} of X, O and '.', "
                "joined by '/'."
            )
        if state.count("X") - state.count("O") not in (0, 1):
            raise ValueError("X moves first, so it has as many stones as O, or one more.")
        marks = "".join(self._to_bits(state))
        return int(marks.translate(_X_BITS), 2), int(marks.translate(_O_BITS), 2)


def mirrored(cells: int, width: int, height: int) -> int:
    """Reverse the order of a board's columns, each of which takes `height + 1` bits."""
    image, stride = 0, height + 1
    for column in range(width):
        image = image << stride | cells >> column * stride & (1 << height) - 1
    return image


def images_of(squares: int) -> tuple[int, ...]:
    """Return a set of squares on an 8×8 board in each of its eight rotations and reflections."""
    return _reflections(squares) + _reflections(_swapped(squares, _DIAGONAL_SWAPS))


def _reflections(squares: int) -> tuple[int, int, int, int]:
    turned = _swapped(squares, _COLUMN_SWAPS)
    return squares, turned, _swapped(squares, _ROW_SWAPS), _swapped(turned, _ROW_SWAPS)


def _swapped(squares: int, swaps: tuple[tuple[int, int], ...]) -> int:
    for step, mask in swaps:
        differing = (squares ^ squares >> step) & mask
        squares ^= differing ^ differing << step
    return wrap(squares)
