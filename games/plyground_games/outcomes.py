"""The moves of a match, and how the match ended."""

import enum
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

from plyground_games.seats import ALL_SEATS, Mover
from plyground_games.traits import Traits


class Result(enum.StrEnum):
    FIRST_WINS = "1-0"
    SECOND_WINS = "0-1"
    DRAW = "1/2-1/2"
    BOTH_FORFEIT = "0-0"  # With more than two seats: all of them forfeited.
    PLACED = "placed"  # The result of more than two seats, which each have a place.


class Reason(enum.StrEnum):
    RULES = "rules"
    MOVE_LIMIT = "move_limit"
    RESIGNED = "resigned"
    TIMEOUT = "timeout"
    ILLEGAL_MOVE = "illegal_move"
    CRASH = "crash"
    MEMORY = "memory"
    DISCONNECTED = "disconnected"
    NO_SHOW = "no_show"

    @property
    def is_by_play(self) -> bool:
        """True for a seat that stayed in its match to the end."""
        return self in _BY_PLAY

    @property
    def is_forfeit(self) -> bool:
        """True if the reason is an agent's fault, rather than the rules or a resignation."""
        return self not in _BY_PLAY and self is not Reason.RESIGNED


_BY_PLAY = frozenset([Reason.RULES, Reason.MOVE_LIMIT])


class SearchReport(NamedTuple):
    """An agent's own, unverified account of its search for a move."""

    value: float | None
    depth: int
    nodes: int
    cut_short: bool


class PlayedMove(NamedTuple):
    text: str
    mover: Mover  # A seat, or CHANCE.
    seconds: float = 0.0
    report: SearchReport | None = None


class Departure(NamedTuple):
    """Why a seat left a match before its end: it forfeited, or resigned."""

    reason: Reason
    detail: str = ""  # A sentence that anyone may read.
    ply: int = 0  # How many moves had been made. The seat's later moves were played for it.


class SeatOutcome(NamedTuple):
    utility: float
    place: int  # From 1. Equal seats share the higher place, but each that left has the last.
    reason: Reason = Reason.RULES
    left_at: int | None = None  # The `Departure.ply` of a seat that left.


@dataclass(frozen=True)
class Outcome:
    seats: tuple[SeatOutcome, ...]
    detail: str = ""  # The referee's account of any forfeits, which anyone may read.

    @classmethod
    def of(
        cls,
        traits: Traits,
        utilities: Sequence[float],
        reason: Reason = Reason.RULES,
        departures: Mapping[Mover, Departure] | None = None,
    ) -> Self:
        """Place the seats by utility. A seat that left is last, with the game's lowest utility."""
        if len(utilities) != traits.seats or not math.isfinite(sum(utilities)):
            raise ValueError(f"the utilities of its {traits.seats} seats are {tuple(utilities)}")
        departures = departures or {}
        stayed = [utilities[seat] for seat in traits.all_seats if seat not in departures]
        seats = []
        for seat, utility in zip(traits.all_seats, utilities, strict=True):
            if left := departures.get(seat):
                lowest = float(traits.min_utility)
                seats.append(SeatOutcome(lowest, traits.seats, left.reason, left.ply))
            else:
                place = 1 + sum(other > utility for other in stayed)
                seats.append(SeatOutcome(float(utility), place, reason))
        details = (departures[seat].detail for seat in sorted(departures))
        return cls(tuple(seats), " ".join(filter(None, details)))

    @classmethod
    def by_default(cls, traits: Traits, departures: Mapping[Mover, Departure]) -> Self:
        """The outcome once at most one seat is left. That seat gets the highest utility."""
        return cls.of(traits, [traits.max_utility] * traits.seats, departures=departures)

    @classmethod
    def drawn_on_time(cls, traits: Traits, late: Mover, detail: str) -> Self:
        """A draw in which the `late` seat's clock ran out, but its opponent could not have won."""
        reasons = (Reason.TIMEOUT if seat is late else Reason.RULES for seat in traits.all_seats)
        return cls(tuple(SeatOutcome(traits.draw_utility, 1, each) for each in reasons), detail)

    @cached_property
    def utilities(self) -> tuple[float, ...]:
        return tuple(seat.utility for seat in self.seats)

    @cached_property
    def places(self) -> tuple[int, ...]:
        return tuple(seat.place for seat in self.seats)

    @cached_property
    def counted_utilities(self) -> Sequence[float | None]:
        return counted_utilities(self.utilities, [seat.reason for seat in self.seats])

    @cached_property
    def result(self) -> Result:
        return result_of(self.places)

    @cached_property
    def reason(self) -> Reason:
        """The reason of the first seat that did not play to the end, if any did not."""
        for seat in self.seats:
            if not seat.reason.is_by_play:
                return seat.reason
        return self.seats[0].reason

    @cached_property
    def winner(self) -> Mover | None:
        """The seat that is alone in first place, if one is."""
        places = self.places
        return ALL_SEATS[places.index(1)] if places.count(1) == 1 else None

    @cached_property
    def at_fault(self) -> tuple[Mover, ...]:
        """The seats that forfeited, and one that drew although its clock ran out."""
        return tuple(ALL_SEATS[i] for i, seat in enumerate(self.seats) if seat.reason.is_forfeit)

    @cached_property
    def forfeiters(self) -> tuple[Mover, ...]:
        """The seats that lost by their own fault."""
        return tuple(seat for seat in self.at_fault if self.seats[seat].left_at is not None)

    def ending_for(self, seat: Mover) -> Literal["won", "drawn", "lost"]:
        """A seat won if it is alone in first place, and drew if it shares that place."""
        if self.seats[seat].place > 1:
            return "lost"
        return "won" if self.winner is seat else "drawn"


_TWO_SEAT_RESULTS = {(1, 2): Result.FIRST_WINS, (2, 1): Result.SECOND_WINS, (1, 1): Result.DRAW}


def counted_utilities(utilities: Sequence[float], reasons: Sequence[str]) -> Sequence[float | None]:
    """Return each seat's utility, or None where it does not belong in the agent's mean.

    What a seat gets after another has left was not earned against the agents that were seated.
    A seat's own forfeit always counts, or it could escape a low utility by leaving.
    """
    if _BY_PLAY.issuperset(reasons):
        return utilities
    return [None if r in _BY_PLAY else u for u, r in zip(utilities, reasons, strict=True)]


def result_of(places: Sequence[int]) -> Result:
    if 1 not in places:
        return Result.BOTH_FORFEIT
    return _TWO_SEAT_RESULTS[places[0], places[1]] if len(places) == 2 else Result.PLACED


@dataclass(frozen=True)
class Void:
    """The ending of an attempt that does not count, as when the rules or the host failed."""

    cause: str
    may_recur: bool = True  # If so, the fixture is retried only a few times.
