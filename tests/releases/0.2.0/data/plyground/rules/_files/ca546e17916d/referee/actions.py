"""An action places an elbow: three cells of a 2 by 2 square."""

import re
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

SIZE = 6


class Cell(NamedTuple):
    row: int
    column: int

    def neighbours(self):
        row, column = self
        return [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]


@dataclass(frozen=True)
class Place:
    cells: frozenset

    def __str__(self):
        return f"PLACE({', '.join(f'{row}-{column}' for row, column in sorted(self.cells))})"

    @classmethod
    def from_text(cls, text):
        """Read an action like PLACE(0-2, 0-3, 1-3), whose cells may be in any order."""
        pairs = re.findall(r"(\d+)-(\d+)", text)
        if len(pairs) != 3:
            raise ValueError("an action names three cells")
        return cls(frozenset(Cell(int(row), int(column)) for row, column in pairs))


def placements():
    """Yield every elbow that lies on the board, whether or not it could be played."""
    for row, column in product(range(SIZE - 1), repeat=2):
        square = [Cell(row + down, column + across) for down in (0, 1) for across in (0, 1)]
        for cells in combinations(square, 3):
            yield Place(frozenset(cells))
