"""Chooses the groups that meet in a round of a game with more than two seats."""

import math
import random
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

_MOST_GROUPS = 100  # A round has every possible group if there are no more than this.
_CANDIDATES = 40  # Tried for each place in a pattern.
_PERIOD = 24  # After this many rounds, the same groups meet again.

Group = tuple[int, ...]  # Of agents, numbered from 0.


def count_groups(agents: int, seats: int) -> int:
    """Count the groups in one round of a round robin."""
    if _has_every_group(agents, seats):
        return math.comb(agents, seats)
    return agents * _patterns_per_round(agents, seats)


def groups_in(round: int, agents: int, seats: int) -> Iterator[Group]:
    """Yield a round's groups. Each agent is in equally many, and all meet about equally often.

    Where all groups would be too many, the agents stand in a circle. A *pattern* is one group, and
    is turned through every position of the circle. Two agents then meet as often as the patterns
    hold their distance, so the patterns are chosen to hold every distance equally.
    """
    if _has_every_group(agents, seats):
        yield from combinations(range(agents), seats)
        return
    for pattern in _design(agents, seats).patterns_in((round - 1) % _PERIOD):
        for turn in range(agents):
            yield tuple(sorted((place + turn) % agents for place in pattern))


def _has_every_group(agents: int, seats: int) -> bool:
    return seats == 2 or math.comb(agents, seats) <= _MOST_GROUPS


def _patterns_per_round(agents: int, seats: int) -> int:
    """Enough for every two agents to meet, and for about as many groups as a small field has."""
    return max(math.ceil((agents - 1) / (seats * (seats - 1))), _MOST_GROUPS // agents // 2)


class _Design:
    """Chooses patterns one by one, each from the distances that have been used least so far."""

    def __init__(self, agents: int, seats: int) -> None:
        self._agents, self._seats = agents, seats
        self._rng = random.Random(0)
        self._used = Counter(dict.fromkeys(range(1, agents), 0))  # By distance, in each direction.
        self._rounds: list[list[Group]] = []

    def patterns_in(self, index: int) -> list[Group]:
        while len(self._rounds) <= index:
            patterns: list[Group] = []
            while len(patterns) < _patterns_per_round(self._agents, self._seats):
                patterns.append(self._next_pattern(patterns))
                self._used.update(self._distances(patterns[-1]))
            self._rounds.append(patterns)
        return self._rounds[index]

    def _next_pattern(self, taken: list[Group]) -> Group:
        rarest = sorted(self._used, key=lambda distance: (self._used[distance], self._rng.random()))
        tries = 1 + 2000 // self._agents  # A large circle has a good pattern at the first try.
        candidates = [self._grown(rarest) for _ in range(tries)]
        while not (usable := [c for c in candidates if c and c not in taken]):
            candidates = [self._canonical(self._rng.sample(range(self._agents), self._seats))]
        return min(usable, key=self._cost)

    def _grown(self, rarest: list[int]) -> Group:
        places = [0]
        while len(places) < self._seats:
            origin = self._rng.choice(places)
            near = {(origin + distance) % self._agents for distance in rarest[:_CANDIDATES]}
            choices = self._rng.sample(sorted(near - set(places)), len(near - set(places)))
            places.append(min(choices, key=lambda place: self._cost((*places, place))))
        return self._canonical(places)

    def _canonical(self, places: list[int]) -> Group:
        """The least turn of a pattern. Empty if two turns are the same, as its groups would be."""
        turns = {tuple(sorted((p - origin) % self._agents for p in places)) for origin in places}
        return min(turns) if len(turns) == len(places) else ()

    def _cost(self, pattern: Group) -> int:
        """How much a pattern would add to the sum of the squares of the distances' uses."""
        added = Counter(self._distances(pattern))
        return sum(times * (2 * self._used[distance] + times) for distance, times in added.items())

    def _distances(self, pattern: Group) -> list[int]:
        return [
            (one - other) % self._agents for one in pattern for other in pattern if one != other
        ]


_design = lru_cache(maxsize=8)(_Design)
