"""One seat's clock, and the types of time. A duration is a plain float, in seconds."""

import math
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

if TYPE_CHECKING:
    import typing_extensions

    class Instant:
        """A reading of the referee's clock. mypy keeps it apart from durations and real time."""

        def __add__(self, seconds: float) -> "Instant": ...
        def __sub__(self, earlier: "Instant") -> float: ...
        def __lt__(self, other: "Instant") -> bool: ...
        def __le__(self, other: "Instant") -> bool: ...

    # What a `Match` is timed in. Outside the referee, any clock that gives seconds will do.
    Time = typing_extensions.TypeVar("Time", float, Instant, default=float)
else:
    Instant = float  # So the types cost a move nothing.
    Time = TypeVar("Time")


class Clock(NamedTuple):
    """A seat's time limits, in seconds. A limit that is not set is infinite."""

    per_move: float
    remaining: float
    increment: float

    @classmethod
    def exempt(cls) -> Self:
        """The clock of a seat without time limits. It runs out only if the agent hangs."""
        return cls(3600, math.inf, 0)

    @property
    def allowance(self) -> float:
        """How long the next move may take."""
        return self.per_move if self.per_move < self.remaining else self.remaining  # Beats min().

    def after_move(self, seconds: float) -> Self:
        if self.remaining == math.inf:
            return self
        return type(self)(self.per_move, self.remaining - seconds + self.increment, self.increment)
