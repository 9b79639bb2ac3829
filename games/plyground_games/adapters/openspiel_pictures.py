"""The pictures of OpenSpiel's Go and Hex."""

from string import ascii_lowercase
from typing import Any

from plyground_games.adapters.go import BLACK, COLUMNS, WHITE, GoBoard, describe_score
from plyground_games.pictures.grids import STONES
from plyground_games.pictures.picture import Picture
from plyground_games.seats import Mover

_WOOD = "#dcb35c"
# OpenSpiel's letters for a stone of Hex also say which edges it is joined to.
_HEX_SEATS = dict.fromkeys("xyzX", Mover.FIRST) | dict.fromkeys("opqO", Mover.SECOND)
_HEX_STEPS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1))


def go(native: Any) -> Picture:
    board = GoBoard.of(native)
    size, files = board.size, COLUMNS.lower()
    rows = [board.points[start : start + size] for start in range(0, size**2, size)]
    picture = Picture("point", pieces=STONES, background=_WOOD)
    picture.grid(rows[::-1], {BLACK: Mover.FIRST, WHITE: Mover.SECOND}, files=files)
    for n in range(size):
        picture.line([f"{files[n]}1", f"{files[n]}{size}"], "#4a3612")
        picture.line([f"a{n + 1}", f"{files[size - 1]}{n + 1}"], "#4a3612")
    black, white = board.points.count(BLACK), board.points.count(WHITE)
    picture.caption = f"Stones: Black {black}, White {white}. Komi {board.komi:g}."
    if native.is_terminal():
        picture.caption = describe_score(native).replace(" (X)", "").replace(" (O)", "")
    return picture


def hex(native: Any) -> Picture:
    rows = [line.split() for line in str(native).splitlines() if line.strip()]
    picture = Picture("hexagon", pieces=STONES)
    picture.grid(rows, _HEX_SEATS, ranks=range(1, len(rows) + 1), colours=["#c9a75f"])
    picture.caption = "Black joins the top to the bottom, and white the left to the right."
    if native.is_terminal():
        winner = Mover.FIRST if native.returns()[0] > 0 else Mover.SECOND
        picture.winning_line(f"{ascii_lowercase[x]}{y + 1}" for x, y in _chain(rows, winner))
    return picture


def _chain(rows: list[list[str]], winner: Mover) -> list[tuple[int, int]]:
    """Find a shortest chain of the winner's stones between that seat's two sides."""
    cells = [(x, y) for y, row in enumerate(rows) for x in range(len(row))]
    unvisited = {(x, y) for x, y in cells if _HEX_SEATS.get(rows[y][x]) is winner}
    axis = 1 if winner is Mover.FIRST else 0
    chains = [[cell] for cell in sorted(unvisited) if cell[axis] == 0]
    for chain in chains:
        x, y = chain[-1]
        if chain[-1][axis] == len(rows) - 1:
            return chain
        beside = unvisited & {(x + across, y + down) for across, down in _HEX_STEPS}
        unvisited -= beside
        chains += [[*chain, cell] for cell in sorted(beside)]
    return []


PICTURES = {"go": go, "hex": hex}
