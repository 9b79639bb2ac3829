"""The points and tie-breaks of a Swiss tournament. Versions are given by id."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from plyground_server.schedule.ties import Score, Tie

MOST_ROUNDS = 50


def most_rounds(agents: int, seats: int) -> int:
    """The most rounds that a field can play: with two seats, before a rematch or a second bye."""
    return min(MOST_ROUNDS, agents - 1 + agents % 2 if seats == 2 else MOST_ROUNDS)


def usual_rounds(agents: int, seats: int) -> int:
    """Two more than it takes to leave one agent unbeaten."""
    return min(math.ceil(math.log2(agents)) + 2, most_rounds(agents, seats))


def bye_points(seats: int) -> float:
    """A won pair; but with more seats, where few win every match, an average rotation."""
    return 2.0 if seats == 2 else seats / 2


class SwissRow(NamedTuple):
    points: float
    buchholz: float  # The sum of its opponents' points.
    sonneborn_berger: float  # The same, with each weighted by its share of the points against them.


class SwissTable:
    def __init__(self, seats: int) -> None:
        self.byes: Counter[int] = Counter()
        self.met: defaultdict[int, set[int]] = defaultdict(set)
        self._seats = seats
        self._rounds: defaultdict[int, dict[frozenset[int], tuple[Sequence[int], Score]]]
        self._rounds = defaultdict(dict)

    @property
    def last_round(self) -> int:
        return max(self._rounds, default=0)

    def add_group(self, round: int, lineup: Sequence[int]) -> None:
        self._rounds[round][frozenset(lineup)] = (lineup, Score())
        self.byes.update(lineup if len(lineup) == 1 else ())
        for id in lineup:
            self.met[id].update(set(lineup) - {id})

    def add_match(self, round: int, lineup: Sequence[int], places: Sequence[int]) -> None:
        if group := self._rounds.get(round, {}).get(frozenset(lineup)):
            group[1].add(lineup, places)

    def ties(self, round: int, retired: Collection[int]) -> Iterator[Tie]:
        """A retired version loses the matches that it owes."""
        for lineup, score in self._rounds[round].values():
            points, owed = [score.points[id] for id in lineup], self._seats - score.matches
            remaining = sum(id not in retired for id in lineup)
            if len(lineup) == 1:
                yield Tie(list(lineup), [bye_points(self._seats)], 0, is_over=True, note="bye")
            elif owed and remaining < len(lineup):
                gift = owed * (1 - (remaining - 1) / 2 / (self._seats - 1))
                points = [
                    p + gift * (id not in retired) for id, p in zip(lineup, points, strict=True)
                ]
                yield Tie(list(lineup), points, score.matches, is_over=True, note="walkover")
            else:
                yield Tie(list(lineup), points, score.matches, is_over=not owed)

    def stages(self, retired: Collection[int]) -> list[list[Tie]]:
        return [list(self.ties(round, retired)) for round in sorted(self._rounds)]

    def rows(self, retired: Collection[int]) -> defaultdict[int, SwissRow]:
        """In the tie-breaks, a bye counts as an opponent with the agent's own points."""
        ties = [tie for stage in self.stages(retired) for tie in stage]
        points, buchholz, berger = (defaultdict[int, float](float) for _ in SwissRow._fields)
        for tie in ties:
            for id, earned in zip(tie.version_ids, tie.points, strict=True):
                points[id] += earned
        for tie in ties:
            for id, earned in zip(tie.version_ids, tie.points, strict=True):
                theirs = fmean(
                    [points[each] for each in tie.version_ids if each != id] or [points[id]]
                )
                buchholz[id] += theirs
                berger[id] += theirs * earned / self._seats
        rows = defaultdict[int, SwissRow](lambda: SwissRow(0, 0, 0))
        for id in points:
            rows[id] = SwissRow(*(round(each[id], 6) for each in (points, buchholz, berger)))
        return rows
