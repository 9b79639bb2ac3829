"""Light cycles: all move at once, each leaves a trail, and whoever crashes last wins."""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from plyground_common.options import require_range
from plyground_games.game import Game
from plyground_games.pictures.parts import Piece
from plyground_games.pictures.picture import Picture
from plyground_games.seats import ALL_SEATS, Mover
from plyground_games.traits import Traits

_STEPS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
_LETTERS = "abcd"  # A seat's trail. Its cycle is the capital.
_CRASH = "crash"  # The only move of a cycle that has no free cell beside it.


@cache
def _neighbours(size: int) -> list[dict[str, int]]:
    """For each cell, the cell that each move leads to, unless it leads off the board."""
    return [
        {
            move: (row + down) * size + column + across
            for move, (down, across) in _STEPS.items()
            if 0 <= row + down < size and 0 <= column + across < size
        }
        for row in range(size)
        for column in range(size)
    ]


class Cycles(NamedTuple):
    """A position. Cells are numbered row by row, from 0 at the top left.

    A move is "up", "right", "down" or "left", onto a free cell. Cycles that enter the same cell
    all crash, and leave it free. A cycle that has crashed stays on the board with its trail.
    """

    size: int
    heads: tuple[int, ...]  # The cell of each seat's cycle.
    trails: tuple[int, ...]  # For each seat, a bit for each cell that its cycle has been on.
    crashed_at: tuple[int, ...]  # For each seat, the turn in which it crashed, or 0.
    turns: int

    def mover(self) -> Mover:
        return Mover.SEVERAL if self.crashed_at.count(0) > 1 else Mover.NOBODY

    def movers(self) -> list[Mover]:
        return [ALL_SEATS[seat] for seat, turn in enumerate(self.crashed_at) if not turn]

    def moves_of(self, seat: Mover) -> list[str]:
        taken, beside = sum(self.trails), _neighbours(self.size)[self.heads[seat]]
        return [move for move, cell in beside.items() if not taken >> cell & 1] or [_CRASH]

    def moves(self) -> tuple[()]:
        return ()

    def play(self, moves: tuple[str, ...]) -> "Cycles":
        heads, trails, crashed_at = list(self.heads), list(self.trails), list(self.crashed_at)
        neighbours, turn = _neighbours(self.size), self.turns + 1
        targets = [neighbours[head].get(move) for head, move in zip(heads, moves, strict=True)]
        for seat in self.movers():
            cell = targets[seat]  # None for a crash or a forfeit.
            if cell is None or targets.count(cell) > 1:
                crashed_at[seat] = turn
            else:
                heads[seat] = cell
                trails[seat] |= 1 << cell
        return Cycles(self.size, tuple(heads), tuple(trails), tuple(crashed_at), turn)

    def utilities(self) -> tuple[float, ...]:
        """The share of the others that a seat outlasted, less the share that outlasted it."""
        lasted = [turn or self.turns + 1 for turn in self.crashed_at]
        leads = (sum((own > other) - (own < other) for other in lasted) for own in lasted)
        return tuple(lead / (len(lasted) - 1) for lead in leads)

    def rows(self) -> list[str]:
        cells = ["."] * self.size**2
        for letter, head, trail in zip(_LETTERS, self.heads, self.trails, strict=False):
            cells = [letter if trail >> cell & 1 else held for cell, held in enumerate(cells)]
            cells[head] = letter.upper()
        return ["".join(cells[at : at + self.size]) for at in range(0, len(cells), self.size)]


@dataclass(frozen=True)
class Tron(Game[Cycles]):
    seats: int = 2
    size: int = 11

    name = "tron"
    summary = "All steer a light cycle at once, onto a free cell. The last to crash wins."
    opening_plies = 2

    def __post_init__(self) -> None:
        require_range("seats", self.seats, 2, len(_LETTERS))
        require_range("size", self.size, 5, 30)

    @property
    def traits(self) -> Traits:
        return Traits(
            max_moves=self.size**2, seats=self.seats, simultaneous=True, removes_forfeiters=True
        )

    def start(self) -> Cycles:
        near = self.size // 4
        far = self.size - 1 - near
        corners = [(near, near), (far, far), (near, far), (far, near)][: self.seats]
        heads = tuple(row * self.size + column for row, column in corners)
        return Cycles(self.size, heads, tuple(1 << head for head in heads), (0,) * self.seats, 0)

    def view(self, position: Cycles, seat: Mover) -> str:
        key = [
            f"{letter.upper()} {each.word}{' (crashed)' if turn else ''}"
            for letter, each, turn in zip(_LETTERS, ALL_SEATS, position.crashed_at, strict=False)
        ]
        return "\n".join([*map(" ".join, position.rows()), ", ".join(key)])

    def picture(self, position: Cycles) -> Picture:
        """A trail has its seat's symbol, and a cycle its colour. A crashed cycle has a cross."""
        picture = Picture()
        for number, mark in enumerate("".join(position.rows())):
            y, x = divmod(number, self.size)
            seat = ALL_SEATS[_LETTERS.index(mark.lower())] if mark != "." else None
            if seat is None or mark.islower():
                picture.cell(number, x, y, seat)
            else:
                shape = "cross" if position.crashed_at[seat] else picture.pieces[seat].shape
                picture.cell(number, x, y, Piece(shape, "paper"), colour=seat)
        return picture

    def cells_of(self, position: Cycles, move: str, seat: Mover) -> list[int]:
        head = position.heads[seat]
        return [_neighbours(self.size)[head].get(move, head)]

    def state(self, position: Cycles) -> str:
        turns = " ".join(map(str, [position.turns, *position.crashed_at]))
        return f"{'/'.join(position.rows())} {turns}"

    def restore(self, state: str) -> Cycles:
        letters = _LETTERS[: self.seats]
        row = f"[.{letters}{letters.upper()}]{{{self.size}}}"
        found = re.fullmatch(
            rf"({row}(?:/{row}){{{self.size - 1}}})((?: \d+){{{self.seats + 1}}})", state
        )
        cells = found[1].replace("/", "") if found else ""
        if not found or any(cells.count(letter.upper()) != 1 for letter in letters):
            raise ValueError(
                "A position is the rows joined by /, the turns played, and the turn in which each "
                "seat crashed or 0."
            )
        heads = tuple(cells.index(letter.upper()) for letter in letters)
        trails = tuple(
            sum(1 << cell for cell, held in enumerate(cells.lower()) if held == letter)
            for letter in letters
        )
        turns, *crashed_at = map(int, found[2].split())
        if max(crashed_at) > turns:
            raise ValueError(f"No seat can have crashed after turn {turns}, the last one played.")
        return Cycles(self.size, heads, trails, tuple(crashed_at), turns)
