"""Red and Blue take turns to place elbows on empty cells. Whoever cannot place one loses.

Each elbow but a player's first must touch a cell of that player's colour.
"""

import enum

from .actions import SIZE, placements

ELBOWS = frozenset(placements())


class Colour(enum.Enum):
    RED = 0
    BLUE = 1

    @property
    def opponent(self):
        return Colour(1 - self.value)


class IllegalAction(Exception):
    pass


class Board:
    def __init__(self):
        self.cells = {}
        self.turn = Colour.RED
        self.winner = None

    def __str__(self):
        marks = {None: ".", Colour.RED: "R", Colour.BLUE: "B"}
        lines = ["  " + " ".join(map(str, range(SIZE)))]
        for row in range(SIZE):
            cells = [marks[self.cells.get((row, column))] for column in range(SIZE)]
            lines.append(f"{row} {' '.join(cells)}")
        return "\n".join(lines)

    def apply_action(self, action):
        if fault := self.fault_in(action):
            raise IllegalAction(fault)
        self.cells.update(dict.fromkeys(action.cells, self.turn))
        self.turn = self.turn.opponent
        if all(map(self.fault_in, ELBOWS)):
            self.winner = self.turn.opponent

    def fault_in(self, action):
        """Say why an action cannot be played now. Return None if it can."""
        if action not in ELBOWS:
            return "those cells are no elbow on the board"
        if not action.cells.isdisjoint(self.cells):
            return "a cell is taken"
        if self.turn in self.cells.values() and action.cells.isdisjoint(self.border(self.turn)):
            return "it touches no cell of its own colour"
        return None

    def border(self, colour):
        """Return the empty cells that touch a cell of one colour."""
        own = [cell for cell, owner in self.cells.items() if owner is colour]
        touching = {each for cell in own for each in cell.neighbours() if each not in self.cells}
        return {(row, column) for row, column in touching if 0 <= row < SIZE and 0 <= column < SIZE}

    def red_lead(self):
        """A first evaluation for students to improve on."""
        return len(self.border(Colour.RED)) - len(self.border(Colour.BLUE))
