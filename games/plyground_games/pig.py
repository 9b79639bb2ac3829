"""Pig: roll a die as often as you dare; a 1 loses the turn's points."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from plyground_common.options import require_range
from plyground_games.game import Game
from plyground_games.seats import Mover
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

    def mover(self) -> Mover:
        if self.first >= self.goal or self.second >= self.goal:
            return Mover.NOBODY
        return Mover.CHANCE if self.rolling else self.seat

    def moves(self) -> tuple[str | int, ...]:
        if self.mover() is Mover.NOBODY:
            return ()
        return (1, 2, 3, 4, 5, 6) if self.rolling else ("roll", "hold")

    def play(self, move: str | int) -> "Scores":
        first, second, at_stake, seat, _, goal = self
        if move == "roll":
            return Scores(first, second, at_stake, seat, True, goal)
        if move == 1:
            return Scores(first, second, 0, seat.other, False, goal)
        if isinstance(move, int):
            return Scores(first, second, at_stake + move, seat, False, goal)
        if seat is Mover.FIRST:
            return Scores(first + at_stake, second, 0, seat.other, False, goal)
        return Scores(first, second + at_stake, 0, seat.other, False, goal)

    def utilities(self) -> tuple[float, float]:
        return (1.0, -1.0) if self.first >= self.goal else (-1.0, 1.0)


@dataclass(frozen=True)
class Pig(Game[Scores]):
    goal: int = 100

    name = "pig"
    summary = "Roll to add to your turn's points, or hold to bank them; a 1 loses them."
    evaluation_scale = 40.0

    def __post_init__(self) -> None:
        require_range("goal", self.goal, 1, 1000)

    @property
    def traits(self) -> Traits:
        # Two players can hold for ever. Random play takes about 2 moves for each point.
        return Traits(max_moves=500 + 15 * self.goal, chance=True, positions_recur=True)

    @cached_property
    def weights(self) -> dict[str, float]:
        """Weights are in points. A new turn is worth 8, falling to 0 at the break-even stake.

        Turns alternate, so the seat on turn is ahead by half a turn, not a whole one.
        """
        return {"lead": 1, "at_stake": 1, "room_to_roll": 8 / _BREAK_EVEN, "on_turn": -4}

    def features(self, position: Scores) -> tuple[int, int, int, int]:
        sign = 1 if position.seat is Mover.FIRST else -1
        room = max(0, _BREAK_EVEN - position.at_stake)
        return (position.first - position.second, sign * position.at_stake, sign * room, sign)

    def start(self) -> Scores:
        return Scores(0, 0, 0, Mover.FIRST, False, self.goal)

    def view(self, position: Scores, seat: Mover) -> str:
        banked = f"first {position.first}, second {position.second}, goal {self.goal}"
        if position.mover() is Mover.NOBODY:
            return banked
        return f"{banked}\n{position.seat.name.lower()} has {position.at_stake} at stake"

    def state(self, position: Scores) -> str:
        first, second, at_stake, seat, rolling, _ = position
        return f"{first} {second} {at_stake} {seat.name.lower()}{' rolling' if rolling else ''}"

    def restore(self, state: str) -> Scores:
        match = re.fullmatch(r"(\d+) (\d+) (\d+) (first|second)( rolling)?", state)
        if not match:
            raise ValueError("A position is both scores, the stake and the seat: '30 42 7 first'.")
        first, second, at_stake = map(int, match.group(1, 2, 3))
        seat = Mover[match[4].upper()]
        return Scores(first, second, at_stake, seat, bool(match[5]), self.goal)
