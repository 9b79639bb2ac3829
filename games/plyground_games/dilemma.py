"""The iterated prisoner's dilemma."""

import math
import re
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from plyground_common.options import require_range
from plyground_games.game import Game
from plyground_games.pictures.picture import Picture
from plyground_games.seats import SEATS, Mover
from plyground_games.traits import Traits

# The payoffs of Axelrod's tournaments, by a seat's own move and then the other's.
_PAYOFFS = {"CC": 3, "CD": 0, "DC": 5, "DD": 1}
_MOVES = ("C", "D")
_PAIRS = tuple(map("".join, product(_MOVES, repeat=2)))


class Rounds(NamedTuple):
    """A position. Both seats move at once: "C" cooperates, and "D" defects.

    With noise, chance then moves. Its move, such as "CD", is what the two seats really played.
    """

    played: tuple[str, str]  # Each seat's moves so far.
    chosen: str  # This round's two moves, while noise has yet to act on them.
    length: int
    is_noisy: bool

    def mover(self) -> Mover:
        if self.chosen:
            return Mover.CHANCE
        return Mover.NOBODY if len(self.played[0]) == self.length else Mover.SEVERAL

    def movers(self) -> tuple[Mover, ...]:
        return SEATS

    def moves_of(self, seat: Mover) -> tuple[str, ...]:
        return _MOVES

    def moves(self) -> tuple[str, ...]:
        return _PAIRS if self.chosen else ()

    def play(self, move: Any) -> "Rounds":
        if self.is_noisy and not self.chosen:
            return self._replace(chosen="".join(move))
        played = (self.played[0] + move[0], self.played[1] + move[1])
        return Rounds(played, "", self.length, self.is_noisy)

    def utilities(self) -> tuple[float, float]:
        """Each seat's payoffs so far."""
        rounds = list(zip(*self.played, strict=True))
        return (
            sum(_PAYOFFS[first + second] for first, second in rounds),
            sum(_PAYOFFS[second + first] for first, second in rounds),
        )


@dataclass(frozen=True)
class Dilemma(Game[Rounds]):
    rounds: int = 50
    noise: float = 0.0  # The probability that a move is played as its opposite.

    name = "dilemma"
    summary = "Both choose C or D at once. CC pays 3 each, DD 1 each, and D against C 5 to 0."
    picture_is_public = True

    def __post_init__(self) -> None:
        require_range("rounds", self.rounds, 1, 1000)
        require_range("noise", self.noise, 0, 0.5)

    @property
    def traits(self) -> Traits:
        return Traits(
            max_moves=2 * self.rounds,
            simultaneous=True,
            chance=self.noise > 0,
            # With noise, a seat must not learn what the other meant to play.
            hidden_information=self.noise > 0,
            zero_sum=False,
            min_utility=0,
            max_utility=max(_PAYOFFS.values()) * self.rounds,
        )

    def start(self) -> Rounds:
        return Rounds(("", ""), "", self.rounds, self.noise > 0)

    def chances(self, position: Rounds) -> list[tuple[str, float]]:
        def chance(pair: str) -> float:
            flips = sum(
                meant != played for meant, played in zip(position.chosen, pair, strict=True)
            )
            return self.noise**flips * (1 - self.noise) ** (2 - flips)

        return [(pair, chance(pair)) for pair in _PAIRS]

    def shows_move(self, position: Rounds, move: Any, seat: Mover) -> bool:
        return not self.noise or position.mover() is Mover.CHANCE

    def view(self, position: Rounds, seat: Mover) -> str:
        """A line for each seat: its name, its payoff and its moves."""
        lines = zip(SEATS, position.utilities(), position.played, strict=True)
        return "\n".join(f"{s.word:6} {payoff:4} {moves}".rstrip() for s, payoff, moves in lines)

    def picture(self, position: Rounds) -> Picture:
        """Draw each seat's payoff and choices, and the latest rounds, ten to a row."""
        picture, done = Picture(), len(position.played[0])
        for seat, payoff in zip(SEATS, position.utilities(), strict=True):
            x = 5.5 * seat
            picture.cell(seat.word, x, -1.6, seat, shape="point")
            picture.label(x + 1.1, -1.6, payoff, 0.5)
            for offset, move in enumerate(_MOVES):
                picture.cell((seat, move), x + 2.4 + 1.1 * offset, -1.6, text=move, shape="circle")
        first = 10 * max(0, math.ceil(done / 10) - 3)
        for index in range(min(30, self.rounds - first)):
            number, x, y = first + index, index % 10, 2.5 * (index // 10)
            picture.label(x, y - 0.65, number + 1)
            for seat in SEATS:
                move = position.played[seat][number : number + 1]
                colour = {"C": "wash", "D": "ink", "": "paper"}[move]
                picture.cell(
                    (seat, number), x, y + 0.8 * seat, text=move, colour=colour, height=0.8
                )
                if x == 0:
                    picture.cell((seat, "row", y), -1, y + 0.8 * seat, seat, shape="point")
        picture.caption = f"{done} of {self.rounds} rounds. C cooperates, and D defects."
        if self.noise:
            picture.caption += " Noise may have changed what a seat chose."
        return picture

    def cells_of(self, position: Rounds, move: str, seat: Mover) -> list[tuple[Mover, str]]:
        """After the noise, the marks stay on what the seats had meant to play."""
        if seat.is_seat:
            return [(seat, move)]
        return list(zip(SEATS, position.chosen, strict=True))

    def state(self, position: Rounds) -> str:
        return "/".join([*position.played, position.chosen]).removesuffix("/")

    def restore(self, state: str) -> Rounds:
        found = re.fullmatch(r"([CD]*)/([CD]*)(?:/([CD]{2}))?", state)
        first, second, chosen = found.groups("") if found else ("", "", "")
        is_possible = len(first) == len(second) <= self.rounds - bool(chosen)
        if not found or not is_possible or (chosen and not self.noise):
            raise ValueError("A position is each seat's moves so far, like CCD/CDD.")
        return Rounds((first, second), chosen, self.rounds, self.noise > 0)
