"""The moves of a match, and how the match ended."""

import enum
from dataclasses import dataclass
from typing import NamedTuple

from plyground_games.game import SEATS, Mover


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
        """Whether a match ends so by an agent's own fault, and not by play or by choice."""
        return self not in (Reason.RULES, Reason.MOVE_LIMIT, Reason.RESIGNED)


class SearchReport(NamedTuple):
    """What an agent says of its own search."""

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
    """An attempt that a fault of the rules or of the host spoiled. It is never rated."""

    cause: str
    may_recur: bool = True  # Such attempts are retried only so often.
