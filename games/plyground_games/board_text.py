"""Helpers for a position whose board is given as rows of text, from the top down."""

from plyground_games.position import Position
from plyground_games.seats import Mover


def owner(rows: list[str], column: int, row: int) -> Mover | None:
    """Return the seat whose mark is in a cell of an 8×8 board. Row 1 is `rows[0]`."""
    if not (1 <= column <= 8 and 1 <= row <= 8):
        raise IndexError(f"Columns and rows run from 1 to 8: there is no cell ({column}, {row}).")
    return {"X": Mover.FIRST, "O": Mover.SECOND}.get(rows[row - 1][column - 1].upper())


def describe(position: Position, rows: list[str]) -> str:
    mover = position.mover()
    turn = "game over" if mover is Mover.NOBODY else f"{mover.name.lower()} to move"
    return f"<{type(position).__name__} {'/'.join(rows)}, {turn}>"
