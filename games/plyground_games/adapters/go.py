"""Reads the board of OpenSpiel's Go, and counts its score, which OpenSpiel does not give."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

BLACK, WHITE, EMPTY = "X", "O", "+"
COLUMNS = "ABCDEFGHJKLMNOPQRST"  # Go has no column I.
_ROW = re.compile(r"(?m)^ *\d+ ([XO+]+) *$")


@dataclass(frozen=True)
class GoBoard:
    """A point is OpenSpiel's number for the move there, from 0 at A1. The next number is a pass."""

    size: int
    komi: float
    points: str  # BLACK, WHITE or EMPTY for each point.

    @classmethod
    def of(cls, native: Any) -> Self:
        rows = _ROW.findall(str(native))
        return cls(len(rows), native.get_game().get_parameters()["komi"], "".join(reversed(rows)))

    @property
    def pass_move(self) -> int:
        return self.size**2

    def vertex(self, move: int) -> str:
        """Write a move as Go players do, such as D4 or PASS."""
        row, column = divmod(move, self.size)
        return "PASS" if move == self.pass_move else f"{COLUMNS[column]}{row + 1}"

    def move_at(self, vertex: str) -> int | None:
        moves = range(self.pass_move + 1)
        return next((move for move in moves if self.vertex(move) == vertex.upper()), None)

    def neighbours(self, point: int) -> Iterator[int]:
        row, column = divmod(point, self.size)
        for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if 0 <= r < self.size and 0 <= c < self.size:
                yield r * self.size + c

    def border(self, point: int) -> set[int]:
        """Return the points around the chain of stones, or the empty region, that holds a point."""
        seen, unvisited = {point}, [point]
        while unvisited:
            new = set(self.neighbours(unvisited.pop())) - seen
            seen |= new
            unvisited += [each for each in new if self.points[each] == self.points[point]]
        return {each for each in seen if self.points[each] != self.points[point]}

    def liberties(self, stone: int) -> set[int]:
        return {point for point in self.border(stone) if self.points[point] == EMPTY}

    def area(self, colour: str) -> int:
        """Count a colour's stones, and the empty points that reach only that colour."""
        empty = [point for point, content in enumerate(self.points) if content == EMPTY]
        reached = [{self.points[stone] for stone in self.border(point)} for point in empty]
        return self.points.count(colour) + reached.count({colour})

    @property
    def blacks_lead(self) -> float:
        return self.area(BLACK) - self.area(WHITE) - self.komi


def describe_score(native: Any) -> str:
    """Give the score of a finished match."""
    board = GoBoard.of(native)
    lead = board.blacks_lead
    if lead and not native.returns()[0]:
        return "A draw: the last move repeated a position."
    result = f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "A draw"
    areas = f"Black (X) {board.area(BLACK)}, White (O) {board.area(WHITE)} + {board.komi:g} komi"
    is_at_limit = len(native.history()) >= native.get_game().max_game_length()
    return f"{result}: {areas}{', at the move limit' if is_at_limit else ''}."
