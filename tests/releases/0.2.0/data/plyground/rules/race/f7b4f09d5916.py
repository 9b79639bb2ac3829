"""A game to make your own: add 1, 2 or 3 to a total, and whoever reaches the goal wins.

Check it: plyground check race.py
Play it:  plyground run --game race.py --agent alphabeta mcts random
Learn it: plyground train --game race.py --output network.json
"""

from dataclasses import dataclass
from typing import NamedTuple

from plyground_games import Game, Mover, Traits


class Position(NamedTuple):
    """The state of a game. It never changes, so use only numbers, strings and tuples."""

    left: int
    seat: Mover

    def mover(self):
        """FIRST or SECOND; CHANCE for dice; NOBODY once the game is over."""
        return self.seat if self.left else Mover.NOBODY

    def moves(self):
        """The legal moves in a fixed order; none if the game is over. str(move) is one word."""
        return [step for step in (1, 2, 3) if step <= self.left]

    def play(self, step):
        return Position(self.left - step, self.seat.other)

    def utilities(self):
        """What the finished game is worth to the first seat, and to the second."""
        return (-1, 1) if self.seat is Mover.FIRST else (1, -1)


@dataclass(frozen=True)
class Rules(Game):
    goal: int = 20  # An annotated attribute is a parameter: --game race.py:goal=30

    name = "race"
    summary = "Add 1, 2 or 3. Whoever reaches the goal wins."

    @property
    def traits(self):
        """Others include seats, simultaneous, chance, hidden_information and zero_sum."""
        return Traits(max_moves=self.goal)

    def start(self):
        return Position(self.goal, Mover.FIRST)

    def view(self, position, seat):
        return f"The total is {self.goal - position.left} of {self.goal}."

    @property
    def weights(self):
        """A name and a weight for each feature. These are a poor guess, which learning improves."""
        return {"odd": 0.5, "multiple_of_3": 0.2, "multiple_of_4": 0}

    def features(self, position):
        """Numbers that say who is ahead, from the first seat's side. Searches add them up."""
        side = 1 if position.seat is Mover.FIRST else -1
        left = position.left
        return side * (left % 2), side * (left % 3 == 0), side * (left % 4 == 0)
