"""A user's game, with no hooks, in which a seat may move twice running."""

from dataclasses import dataclass
from typing import NamedTuple

from plyground_games import Game, Mover, Traits

GOES_AGAIN = 2


def points_for(number):
    return number * 7 % 5 - 1


class Row(NamedTuple):
    """Take the next one, two or three numbers. Whoever takes two goes again."""

    left: int
    lead: int
    is_first: bool

    def mover(self):
        return Mover.NOBODY if not self.left else Mover.FIRST if self.is_first else Mover.SECOND

    def moves(self):
        return range(1, min(self.left, 3) + 1)

    def play(self, taken):
        points = points_for(self.left - taken)
        lead = self.lead + (points if self.is_first else -points)
        return Row(self.left - taken, lead, self.is_first == (taken == GOES_AGAIN))

    def utilities(self):
        return self.lead, -self.lead


@dataclass(frozen=True)
class Numbers(Game):
    name = "numbers"
    compiles = True
    traits = Traits(max_moves=14, min_utility=-50, max_utility=50)

    def start(self):
        return Row(14, 0, True)

    def view(self, position, seat):
        return str(position)

    state = restore = None
