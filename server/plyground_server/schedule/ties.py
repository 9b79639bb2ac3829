"""A group's score in a Swiss round or in a knockout. Versions are given by id."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from plyground_server.ratings.totals import Played


def points_of(lineup: Sequence[int], places: Sequence[int]) -> dict[int, float]:
    """Each version's share of the seats that it was ahead of, with half for a level one."""
    points = dict.fromkeys(lineup, 0.0)
    for one, other, score in Played(tuple(lineup), tuple(places), ()).scores():
        points[lineup[one]] += score / (len(lineup) - 1)
        points[lineup[other]] += (1 - score) / (len(lineup) - 1)
    return points


@dataclass
class Score:
    """The matches that one group has played in one round."""

    matches: int = 0
    points: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, lineup: Sequence[int], places: Sequence[int]) -> None:
        self.matches += 1
        for id, points in points_of(lineup, places).items():
            self.points[id] += points


@dataclass(frozen=True, slots=True)
class Tie:
    """The agents that meet in a Swiss round or a knockout's stage. One alone has a bye."""

    version_ids: list[int]
    """Those of their standings. In a knockout, 0 stands for an entrant that is not yet known."""
    points: list[float]
    matches: int
    """Played so far."""
    is_over: bool
    winner: int = 0
    """In a knockout, the id of the version that goes on. 0 until it is known."""
    note: str = ""
    """Empty, or `bye`, `walkover`, `tie-break` or `seeding`: how it was settled."""
