"""Centipede: a pot grows while both pass, and whoever takes it gets the larger share."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from plyground_common.options import require_range
from plyground_games.game import Game
from plyground_games.pictures.picture import Picture
from plyground_games.seats import SEATS, Mover
from plyground_games.traits import Bounds, Traits


class Pot(NamedTuple):
    """A position. The moves are "take" and "pass". After the last pass, the next seat takes."""

    passes: int
    taken: bool
    length: int

    def mover(self) -> Mover:
        return Mover.NOBODY if self.taken or self.passes == self.length else SEATS[self.passes % 2]

    def moves(self) -> tuple[str, ...]:
        return () if self.mover() is Mover.NOBODY else ("take", "pass")

    def play(self, move: str) -> "Pot":
        if move == "take":
            return self._replace(taken=True)
        return self._replace(passes=self.passes + 1)

    def utilities(self) -> tuple[float, float]:
        larger, smaller = self.passes + 2, self.passes
        return (smaller, larger) if self.passes % 2 else (larger, smaller)


@dataclass(frozen=True)
class Centipede(Game[Pot]):
    length: int = 10

    name = "centipede"
    summary = "Each pass adds 1 to both shares; whoever takes gets 2 more than the other."

    def __post_init__(self) -> None:
        require_range("length", self.length, 1, 50)

    @property
    def traits(self) -> Traits:
        return Traits(
            max_moves=self.length, zero_sum=False, min_utility=0, max_utility=self.length + 2
        )

    def bounds(self, seat: Mover) -> Bounds:
        return Bounds(0, self.length + 2, total=2 * self.length + 2)

    def start(self) -> Pot:
        return Pot(0, False, self.length)

    def view(self, position: Pot, seat: Mover) -> str:
        first, second = position.utilities()
        when = "Shares" if position.mover() is Mover.NOBODY else "Shares if taken now"
        return f"{when}: first {first}, second {second}"

    def picture(self, position: Pot) -> Picture:
        """Draw six decisions, around the current one."""
        picture, first = Picture("point"), max(0, min(position.passes - 2, self.length - 5))
        for passes in range(first, min(first + 6, self.length + 1)):
            x, node, leg = 1.6 * (passes - first), ("node", passes), ("leg", passes)
            is_here = passes == position.passes
            is_end = is_here and position.mover() is Mover.NOBODY
            shares = ", ".join(map(str, position._replace(passes=passes).utilities()))
            picture.cell(
                node, x, 0, SEATS[passes % 2], shape="circle", colour="wash" if is_here else "paper"
            )
            picture.cell(leg, x, 1.6, text=shares, shape="circle", width=1.5, height=0.9)
            picture.line([node, leg], width=0.1 if is_end else 0.03)
            if passes < self.length:
                picture.label(x + 0.38, 0.85, "take", 0.24)
            if passes > first:
                picture.label(x - 0.8, -0.22, "pass", 0.24)
                was_passed = passes <= position.passes
                picture.line([("node", passes - 1), node], width=0.1 if was_passed else 0.03)
        picture.caption = "Each leg has the first seat's share, and the second's."
        return picture

    def cells_of(self, position: Pot, move: str, seat: Mover) -> list[tuple[str, int]]:
        return [("leg", position.passes) if move == "take" else ("node", position.passes + 1)]

    def state(self, position: Pot) -> str:
        return f"{position.passes}{' taken' if position.taken else ''}"

    def restore(self, state: str) -> Pot:
        match = re.fullmatch(r"(\d+)( taken)?", state)
        if not match or int(match[1]) > self.length:
            raise ValueError(f"A position is the number of passes so far, up to {self.length}.")
        return Pot(int(match[1]), bool(match[2]), self.length)
