"""The test that keeps luck from drawing a remark."""

import math
from typing import NamedTuple

# The chance that luck draws any remark in one command, however many agents it has.
FALSE_ALARM_RATE = 0.01
_TESTS_FOR_A_SEAT = 2  # One is of the results from the seat, and one of the values reported there.


class Share(NamedTuple):
    hits: int
    tries: int

    @property
    def rate(self) -> float:
        return self.hits / self.tries if self.tries else 0.0


def level_for(agents: int, seats: int) -> float:
    """Divide the false-alarm rate among all of a command's tests, by Bonferroni's correction."""
    return FALSE_ALARM_RATE / (agents * seats * _TESTS_FOR_A_SEAT)


def chance_of_excess(higher: Share, lower: Share) -> float:
    """Fisher's exact test: the chance that `higher` has this many of the hits, at equal rates."""
    hits, tries = higher.hits + lower.hits, higher.tries + lower.tries
    all_ways = _log_ways(tries, hits)
    return sum(
        math.exp(_log_ways(higher.tries, own) + _log_ways(lower.tries, hits - own) - all_ways)
        for own in range(higher.hits, min(hits, higher.tries) + 1)
    )


def _log_ways(items: int, chosen: int) -> float:
    return math.lgamma(items + 1) - math.lgamma(chosen + 1) - math.lgamma(items - chosen + 1)
