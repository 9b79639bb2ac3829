"""Pig: roll a die as often as you dare; a 1 loses the turn's points."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from plyground_common.options import require_range
from plyground_games.game import Game
from plyground_games.pictures.picture import Picture
from plyground_games.seats import ALL_SEATS, MAX_SEATS, Mover
from plyground_games.traits import Traits

# Five rolls in six gain 4 points on average, and one loses the stake. So rolling breaks even at 20.
_BREAK_EVEN = 20


class Scores(NamedTuple):
    """A position. A seat's moves are "roll" and "hold". After "roll", chance's are 1 to 6."""

    first: int
    second: int
    at_stake: int  # This turn's points, which "hold" would bank.
    seat: Mover
    rolling: bool
    goal: int
    later: tuple[int, ...] = ()  # The scores of any seats after the second.

    @property
    def banked(self) -> tuple[int, ...]:
        """Each seat's score."""
        return (self.first, self.second, *self.later)

    def mover(self) -> Mover:
        if max(self.first, self.second, *self.later) >= self.goal:
            return Mover.NOBODY
        return Mover.CHANCE if self.rolling else self.seat

    def moves(self) -> tuple[str | int, ...]:
        if self.mover() is Mover.NOBODY:
            return ()
        return (1, 2, 3, 4, 5, 6) if self.rolling else ("roll", "hold")

    def play(self, move: str | int) -> "Scores":
        first, second, at_stake, seat, _, goal, later = self
        if move == "roll":
            return Scores(first, second, at_stake, seat, True, goal, later)
        if isinstance(move, int) and move > 1:
            return Scores(first, second, at_stake + move, seat, False, goal, later)
        banked = [first, second, *later]
        if move == "hold":  # Otherwise it is a 1, or the turn of a seat that has forfeited.
            banked[seat] += at_stake
        first, second, *rest = banked
        return Scores(first, second, 0, seat.next(len(banked)), False, goal, tuple(rest))

    def utilities(self) -> tuple[float, ...]:
        """The winner gets 1, and the others share a loss of 1."""
        loss = -1 / (len(self.banked) - 1)
        return tuple(1.0 if score >= self.goal else loss for score in self.banked)


@dataclass(frozen=True)
class Pig(Game[Scores]):
    goal: int = 100
    seats: int = 2

    name = "pig"
    summary = "Roll to add to your turn's points, or hold to bank them; a 1 loses them."
    evaluation_scale = 40.0

    def __post_init__(self) -> None:
        require_range("goal", self.goal, 1, 1000)
        require_range("seats", self.seats, 2, MAX_SEATS)

    @property
    def traits(self) -> Traits:
        return Traits(
            # All can hold for ever. Random play takes each seat about a move for each point.
            max_moves=(500 + 15 * self.goal) * self.seats // 2,
            seats=self.seats,
            chance=True,
            min_utility=-1 / (self.seats - 1),
            positions_recur=True,
            removes_forfeiters=self.seats > 2,
        )

    @cached_property
    def weights(self) -> dict[str, float]:
        """Weights are in points. A new turn is worth 8, falling to 0 at the break-even stake.

        Turns alternate, so the seat on turn is ahead by half a turn, not a whole one.
        """
        return {"lead": 1, "at_stake": 1, "room_to_roll": 8 / _BREAK_EVEN, "on_turn": -4}

    def features(self, position: Scores) -> tuple[int, int, int, int]:
        sign = 1 if position.seat is Mover.FIRST else -1
        room = max(0, _BREAK_EVEN - position.at_stake)
        lead = position.first - max(position.banked[1:])  # Over the best of the others.
        return (lead, sign * position.at_stake, sign * room, sign)

    def start(self) -> Scores:
        return Scores(0, 0, 0, Mover.FIRST, False, self.goal, (0,) * (self.seats - 2))

    def view(self, position: Scores, seat: Mover) -> str:
        scores = (f"{Mover(i).word} {score}" for i, score in enumerate(position.banked))
        banked = f"{', '.join(scores)}, goal {self.goal}"
        if position.mover() is Mover.NOBODY:
            return banked
        return f"{banked}\n{position.seat.name.lower()} has {position.at_stake} at stake"

    def picture(self, position: Scores) -> Picture:
        """Draw a bar for each seat, and under them the moves and the faces of the die."""
        picture = Picture()
        for seat, banked in zip(ALL_SEATS, position.banked, strict=False):
            stake = position.at_stake if seat is position.seat else 0
            picture.cell(seat.word, 0, seat, seat, shape="point")
            picture.label(9.2, seat, f"{banked} + {stake}" if stake else banked, 0.4)
            colours = (seat.word, "wash", "plain")
            ends = [0, *(7.4 * min(1, part / self.goal) for part in (banked, banked + stake)), 7.4]
            for (left, right), colour in zip(pairwise(ends), colours, strict=True):
                if right > left:
                    x, width = 0.7 + (left + right) / 2, right - left
                    picture.cell((seat, colour), x, seat, colour=colour, width=width, height=0.5)
        y = self.seats + 0.3
        for x, move in ((0.4, "roll"), (2.1, "hold")):
            picture.cell(move, x, y, text=move, width=1.5, height=0.8)
        for face in range(1, 7):
            picture.cell(face, 3 + face, y, text=face, colour="paper", width=0.8, height=0.8)
        picture.caption = f"Banked + at stake. The goal is {self.goal}."
        return picture

    def state(self, position: Scores) -> str:
        numbers = " ".join(map(str, [*position.banked, position.at_stake]))
        return f"{numbers} {position.seat.word}{' rolling' if position.rolling else ''}"

    def restore(self, state: str) -> Scores:
        words = "|".join(seat.word for seat in ALL_SEATS[: self.seats])
        match = re.fullmatch(rf"((?:\d+ ){{{self.seats + 1}}})({words})( rolling)?", state)
        if not match:
            example = self.state(self.start()._replace(first=30, second=42, at_stake=7))
            raise ValueError(f"A position is the scores, the stake and the seat: '{example}'.")
        first, second, *later, at_stake = map(int, match[1].split())
        seat = Mover[match[2].upper()]
        return Scores(first, second, at_stake, seat, bool(match[3]), self.goal, tuple(later))
