"""Coins: take one, two or three; whoever takes the last one loses."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from plyground_common.options import require_range
from plyground_games.game import Game
from plyground_games.pictures.parts import Piece
from plyground_games.pictures.picture import Picture
from plyground_games.seats import Mover
from plyground_games.traits import Traits


class Pile(NamedTuple):
    """A position. A move is the number of coins to take."""

    coins: int
    seat: Mover

    def mover(self) -> Mover:
        return self.seat if self.coins else Mover.NOBODY

    def moves(self) -> range:
        return range(1, min(self.coins, 3) + 1)

    def play(self, taken: int) -> "Pile":
        return Pile(self.coins - taken, self.seat.other)

    def utilities(self) -> tuple[float, float]:
        # The seat that would move next did not take the last coin.
        return (1.0, -1.0) if self.seat is Mover.FIRST else (-1.0, 1.0)


@dataclass(frozen=True)
class Coins(Game[Pile]):
    n: int = 21

    name = "coins"
    summary = "Take 1, 2 or 3 coins; whoever takes the last one loses."

    def __post_init__(self) -> None:
        require_range("n", self.n, 1, 1000)

    @property
    def traits(self) -> Traits:
        return Traits(max_moves=self.n)

    @property
    def weights(self) -> dict[str, float]:
        return {"control": 1}

    def features(self, position: Pile) -> tuple[int]:
        # With 1, 5, 9, … coins the mover loses: the opponent makes each take up to four.
        in_control = position.seat.other if position.coins % 4 == 1 else position.seat
        return (1 if in_control is Mover.FIRST else -1,)

    def start(self) -> Pile:
        return Pile(self.n, Mover.FIRST)

    def view(self, position: Pile, seat: Mover) -> str:
        return f"Coins left: {position.coins}"

    def picture(self, position: Pile) -> Picture:
        picture, across = Picture("circle"), max(7, math.ceil(math.sqrt(1.6 * self.n)))
        for index in range(self.n):
            coin = Piece("disc", "#f3c23c") if index < position.coins else None
            picture.cell(f"coin {index + 1}", index % across, index // across, coin)
        picture.caption = f"{position.coins} left. Whoever takes the last coin loses."
        return picture

    def cells_of(self, position: Pile, move: int, seat: Mover) -> list[str]:
        """A click takes a coin, and those after it."""
        return [f"coin {position.coins - move + 1}"]

    def state(self, position: Pile) -> str:
        return f"{position.coins} {position.seat.name.lower()}"

    def restore(self, state: str) -> Pile:
        match = re.fullmatch(r"(\d+) (first|second)", state)
        if not match or int(match[1]) > self.n:
            raise ValueError(f"A position is up to {self.n} coins and the mover, like '1 first'.")
        return Pile(int(match[1]), Mover[match[2].upper()])
