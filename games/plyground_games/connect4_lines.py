"""Counts Connect Four's features by table, which in plain Python is quicker than by bits.

Each line of four cells has a byte in one long integer. A stone adds to the byte of each line that
it lies in: 1 for the first seat, and 5 for the second. So a byte of 3 is a line with three of the
first seat's stones and none of the second's. The last byte counts the stones in the middle.
"""

from functools import cache, lru_cache
from itertools import product
from operator import getitem

_FIRST, _SECOND = 1, 5
_DIRECTIONS = ((0, 1), (1, -1), (1, 0), (1, 1))
_EVEN_MIDDLE = 128  # The last byte, while neither seat leads in the middle.


@lru_cache(maxsize=8192)  # A search reaches most positions by several orders of moves.
def count_features(first: int, second: int, width: int, height: int) -> tuple[int, int, int]:
    """Return what `Board.features` does, for a board on which no seat has four in a line."""
    return _counter_for(width, height).features(first, second)


class _LineCounter:
    def __init__(self, width: int, height: int) -> None:
        stride = height + 1
        lines = _lines(width, height)
        middle_byte = 1 << 8 * len(lines)
        self._board_bits = width * stride
        # What a stone adds, for each bit of the first seat's stones and then of the second's.
        stones = [0] * (2 * self._board_bits)
        for column, row in product(range(width), range(height)):
            in_lines = sum(1 << 8 * n for n, line in enumerate(lines) if (column, row) in line)
            in_middle = middle_byte if column in (width // 2, (width - 1) // 2) else 0
            stones[column * stride + row] = _FIRST * in_lines + in_middle
            stones[column * stride + row + self._board_bits] = _SECOND * in_lines - in_middle
        self._tables = [_subset_sums(stones[bit : bit + 8]) for bit in range(0, len(stones), 8)]
        self._empty = _EVEN_MIDDLE * middle_byte
        self._size = len(lines) + 1

    def features(self, first: int, second: int) -> tuple[int, int, int]:
        stones = (first | second << self._board_bits).to_bytes(len(self._tables), "little")
        sums = sum(map(getitem, self._tables, stones), self._empty).to_bytes(self._size, "little")
        threes = sums.count(3 * _FIRST) - sums.count(3 * _SECOND)
        twos = sums.count(2 * _FIRST) - sums.count(2 * _SECOND)
        return threes, twos, sums[-1] - _EVEN_MIDDLE


_counter_for = cache(_LineCounter)


def _lines(width: int, height: int) -> list[set[tuple[int, int]]]:
    return [
        {(column + step * right, row + step * up) for step in range(4)}
        for column, row, (right, up) in product(range(width), range(height), _DIRECTIONS)
        if column + 3 * right < width and 0 <= row + 3 * up < height
    ]


def _subset_sums(amounts: list[int]) -> list[int]:
    """Return the sum of each subset, at the index that has a bit for each of its amounts."""
    sums = [0]
    for amount in amounts:
        sums += [total + amount for total in sums]
    return sums
