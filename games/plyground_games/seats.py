"""The seats of a game, and the other answers to "whose turn is it?"."""

import enum


class Mover(enum.IntEnum):
    """Whose turn it is. The seats double as indexes into a game's utilities."""

    FIRST = 0
    SECOND = 1
    THIRD = 2
    FOURTH = 3
    FIFTH = 4
    SIXTH = 5
    SEVENTH = 6
    EIGHTH = 7
    CHANCE = 8
    NOBODY = 9
    SEVERAL = 10  # The seats in `position.movers()` move at once.

    @property
    def other(self) -> "Mover":
        """The opposing seat, in a game of two."""
        if self > 1:
            raise ValueError(
                f"{self!r} has no other seat. In a game of more, use seat.next(seats)."
            )
        return SEATS[1 - self]

    def next(self, seats: int) -> "Mover":
        """Return the seat after this one, in a game of that many. The first follows the last."""
        return ALL_SEATS[(self + 1) % seats]

    @property
    def is_seat(self) -> bool:
        return self < MAX_SEATS

    @property
    def word(self) -> str:
        """The name as people read it, such as "first"."""
        return self.name.lower()

    def __repr__(self) -> str:
        return f"Mover.{self.name}"


MAX_SEATS = 8
ALL_SEATS = tuple(map(Mover, range(MAX_SEATS)))
SEATS = ALL_SEATS[:2]  # Those of a game for two.
