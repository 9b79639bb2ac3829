"""The moves of a match, and how the match ended."""

import enum
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple, Self

from plyground_games.game import SEATS, Mover, Traits


class Result(enum.StrEnum):
    FIRST_WINS = "1-0"
    SECOND_WINS = "0-1"
    DRAW = "1/2-1/2"
    BOTH_FORFEIT = "0-0"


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
    def is_forfeit(self) -> bool:
        """True if the reason is an agent's fault, rather than the rules or a resignation."""
        return self not in (Reason.RULES, Reason.MOVE_LIMIT, Reason.RESIGNED)


class SearchReport(NamedTuple):
    """An agent's own, unverified account of its search for a move."""

    value: float | None
    depth: int
    nodes: int
    cut_short: bool


class PlayedMove(NamedTuple):
    text: str
    mover: Mover
    seconds: float = 0.0
    report: SearchReport | None = None


@dataclass(frozen=True)
class Outcome:
    result: Result
    reason: Reason
    utilities: tuple[float, float]
    detail: str = ""  # The referee's account of a forfeit, which anyone may read.
    drew_on_time: Mover | None = None  # The seat whose clock ran out, in a draw. Not stored.

    @classmethod
    def drawn(cls, reason: Reason, traits: Traits) -> Self:
        """A draw that the referee declares. It is worth the middle of the game's utilities."""
        halfway = (traits.min_utility + traits.max_utility) / 2
        return cls(Result.DRAW, reason, (halfway, halfway))

    @classmethod
    def lost_by(
        cls, losers: Collection[Mover], reason: Reason, traits: Traits, detail: str
    ) -> Self:
        """A forfeit or resignation. A loser gets the lowest utility, and a winner the highest."""
        low, high = traits.min_utility, traits.max_utility
        if len(losers) == len(SEATS):
            return cls(Result.BOTH_FORFEIT, reason, (low, low), detail)
        if Mover.FIRST in losers:
            return cls(Result.SECOND_WINS, reason, (low, high), detail)
        return cls(Result.FIRST_WINS, reason, (high, low), detail)

    @property
    def winner(self) -> Mover | None:
        """The winning seat, or None after a draw or a double forfeit."""
        return {Result.FIRST_WINS: Mover.FIRST, Result.SECOND_WINS: Mover.SECOND}.get(self.result)

    @property
    def at_fault(self) -> tuple[Mover, ...]:
        """The seats whose fault ended the match, whether or not they lost by it."""
        return self.forfeiters if self.drew_on_time is None else (self.drew_on_time,)

    @property
    def forfeiters(self) -> tuple[Mover, ...]:
        """The seats that lost by their own fault."""
        if not self.reason.is_forfeit or self.result is Result.DRAW:
            return ()
        if self.result is Result.BOTH_FORFEIT:
            return SEATS
        return (Mover.SECOND if self.result is Result.FIRST_WINS else Mover.FIRST,)


@dataclass(frozen=True)
class Void:
    """The ending of an attempt that does not count, as when the rules or the host failed."""

    cause: str
    may_recur: bool = True  # If so, the fixture is retried only a few times.
