"""One seat's clock."""

import math
from typing import NamedTuple, Self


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
        return min(self.per_move, self.remaining)

    def after_move(self, seconds: float) -> Self:
        if self.remaining == math.inf:
            return self
        return type(self)(self.per_move, self.remaining - seconds + self.increment, self.increment)
