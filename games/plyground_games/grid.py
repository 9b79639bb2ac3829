"""Reads and writes boards that are kept as bits. Rows of text run from the top down."""

from collections.abc import Sequence

from plyground_games.game import Mover


def owner(
    first: int, second: int, cells: Sequence[Sequence[int]], column: int, row: int
) -> Mover | None:
    if not (1 <= column <= len(cells[0]) and 1 <= row <= len(cells)):
        raise IndexError(
            f"Columns run from 1 to {len(cells[0])} and rows from 1 to {len(cells)}: "
            f"there is no cell ({column}, {row})."
        )
    bit = cells[-row][column - 1]
    return Mover.FIRST if first & bit else Mover.SECOND if second & bit else None


def draw_rows(first: int, second: int, cells: Sequence[Sequence[int]]) -> list[str]:
    """`cells` holds each cell's bit, row by row."""
    return [
        "".join(["X" if first & cell else "O" if second & cell else "." for cell in row])
        for row in cells
    ]


def read_rows(state: str, cells: Sequence[Sequence[int]]) -> tuple[int, int]:
    """Each seat's bits, from rows joined by `/`."""
    rows = state.split("/")
    if [len(row) for row in rows] != [len(row) for row in cells] or set(state) - set("XO./"):
        raise ValueError(
            f"A position is {len(cells)} rows of {len(cells[0])} of X, O and '.', joined by '/'."
        )
    stones = {"X": 0, "O": 0, ".": 0}
    for marks, bits in zip(rows, cells, strict=True):
        for mark, bit in zip(marks, bits, strict=True):
            stones[mark] |= bit
    if stones["X"].bit_count() - stones["O"].bit_count() not in (0, 1):
        raise ValueError("X moves first, so it has as many stones as O, or one more.")
    return stones["X"], stones["O"]
