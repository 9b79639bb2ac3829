"""What a game declares about itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from plyground_common.options import require_range
from plyground_games.position import Move
from plyground_games.seats import ALL_SEATS, MAX_SEATS, Mover


@dataclass(frozen=True, kw_only=True)
class Traits:
    """The properties of a game that decide which agents can play it."""

    max_moves: int  # A match that reaches this many moves, chance included, is drawn.
    seats: int = 2
    simultaneous: bool = False  # Whether several seats may move at once.
    chance: bool = False
    hidden_information: bool = False
    zero_sum: bool = True
    min_utility: float = -1.0
    max_utility: float = 1.0
    positions_recur: bool = False  # Whether positions can repeat, making the game tree infinite.
    # Whether `play` takes FORFEIT for a seat that has left. If not, random moves are played for it.
    removes_forfeiters: bool = False

    def __post_init__(self) -> None:
        require_range("seats", self.seats, 2, MAX_SEATS)

    @property
    def all_seats(self) -> tuple[Mover, ...]:
        return ALL_SEATS[: self.seats]

    @property
    def draw_utility(self) -> float:
        """What each seat gets from a draw that the referee declares."""
        if self.zero_sum and self.seats > 2:
            return 0.0
        return (self.min_utility + self.max_utility) / 2

    @property
    def has_margins(self) -> bool:
        """Whether utilities say more than who was placed where."""
        usual_losses = (-1, -1 / (self.seats - 1))  # The losers may share what the winner gains.
        return not self.zero_sum or self.max_utility != 1 or self.min_utility not in usual_losses

    def joint_move(self, moves: Mapping[Mover, Move]) -> tuple[Move, ...]:
        """Combine the moves of the seats that move at once, as `Position.play` takes them."""
        return tuple(map(moves.get, self.all_seats))


class Bounds(NamedTuple):
    """The limits that a search may assume for utilities it has not seen. Any may be infinite."""

    lowest: float  # Of one seat's utility.
    highest: float
    total: float  # The greatest sum of all seats' utilities.
