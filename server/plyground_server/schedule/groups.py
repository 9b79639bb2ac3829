"""The fixtures of a round robin or a gauntlet of more than two seats."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain

from plyground_server.identity import Version
from plyground_server.records import Fixture
from plyground_server.schedule.base import rotated
from plyground_server.schedule.designs import count_groups, groups_in

Group = tuple[Version, ...]


class GroupQueue:
    """Rotates each group through the seats, the earliest round first.

    A round's fixtures are listed only once the round before has begun. `lead` and `in_step` are
    as in `PairQueue`.
    """

    def __init__(self, seats: int, rounds: int, *, is_gauntlet: bool, in_step: bool) -> None:
        self.lead = 1
        self._seats, self._rounds = seats, rounds
        self._is_gauntlet, self._in_step = is_gauntlet, in_step
        self._agents: list[Version] = []
        self._references: list[Version] = []
        self._started: defaultdict[int, set[Group]] = defaultdict(set)  # Seatings, by round.
        # For each listed round that has fixtures left: their seatings, by the first seat.
        self._waiting: dict[int, dict[Version, list[Group]]] = {}
        self._listed = 0  # The last round that has been listed.

    def enter(
        self, agents: Iterable[Version], references: Iterable[Version], started: Iterable[Fixture]
    ) -> None:
        # Sorted by name, so that the groups depend neither on ids nor on the order of entry.
        self._agents = sorted([*self._agents, *agents], key=str)
        self._references = sorted([*self._references, *references], key=str)
        for fixture in started:
            self._started[fixture.round].add(fixture.seated)
        self._waiting, self._listed = {}, 0

    def retire(self, version: Version) -> None:
        self._agents = [agent for agent in self._agents if agent != version]
        self._references = [each for each in self._references if each != version]
        for round, seatings in self._started.items():
            self._started[round] = {seated for seated in seatings if version not in seated}
        self._waiting, self._listed = {}, 0

    def clear(self) -> None:
        self._waiting, self._rounds = {}, 0

    def count(self) -> int:
        self._list_rounds()
        waiting = sum(len(each) for firsts in self._waiting.values() for each in firsts.values())
        later = range(self._listed + 1, self._rounds + 1)
        begun = [round for round in self._started if round in later]
        unbegun = self._seats * self._groups_per_round() * (len(later) - len(begun))
        return waiting + unbegun + sum(len(self._left_in(r)) for r in begun)

    def versions_due(self) -> set[Version]:
        self._list_rounds()
        if self._listed < self._rounds and self._groups_per_round():
            return {*self._agents, *self._references}
        seatings = (each for firsts in self._waiting.values() for each in firsts.values())
        return {version for seated in chain.from_iterable(seatings) for version in seated}

    def __bool__(self) -> bool:
        self._list_rounds()
        return bool(self._waiting)

    def next(self, free: Set[Version], idle: Set[Version]) -> Fixture | None:
        self._list_rounds()
        earliest = self._first_among(free, self._waiting)
        if not earliest or not idle:
            return earliest
        near = [round for round in self._waiting if 0 <= round - earliest.round <= self.lead]
        return self._first_among(free & idle, near) or earliest

    def start(self, fixture: Fixture) -> None:
        round, seated = fixture
        self._started[round].add(seated)
        firsts = self._waiting[round]
        seatings = firsts.pop(seated[0])  # Put back last, so that the first seat goes round.
        seatings.remove(seated)
        if seatings:
            firsts[seated[0]] = seatings
        elif not firsts:
            del self._waiting[round]

    def _first_among(self, allowed: Set[Version], rounds: Iterable[int]) -> Fixture | None:
        for round in rounds:
            firsts = self._waiting[round]
            for seated in chain.from_iterable(firsts[v] for v in firsts if v in allowed):
                if all(version in allowed for version in seated):
                    return Fixture(round, seated)
        return None

    def _list_rounds(self) -> None:
        while self._listed < self._rounds and self._groups_per_round():
            is_last_unbegun = self._listed in self._waiting and not self._started.get(self._listed)
            slowest = min(self._waiting, default=self._listed)
            is_ahead = self._in_step and self._listed >= slowest + self.lead
            if is_last_unbegun or is_ahead:
                return
            self._listed += 1
            for seated in self._left_in(self._listed):
                self._waiting.setdefault(self._listed, {}).setdefault(seated[0], []).append(seated)

    def _groups_per_round(self) -> int:
        if self._is_gauntlet:
            return len(self._agents) * len(reference_lineups(self._references, self._seats))
        return count_groups(len(self._agents), self._seats)

    def _left_in(self, round: int) -> list[Group]:
        """The seatings that a round still owes: those of its groups, and of any that has begun."""
        started = self._started.get(round, set())
        begun = {_members(seated): seated for seated in sorted(started, key=_names)}
        groups = list(self._groups_in(round))
        # After a change of the field, a newly chosen group plays only if a member lacks its share.
        share = Counter(chain.from_iterable(groups))
        had = Counter(chain.from_iterable(begun))
        new = [
            _in_order_of_seats(group, round)
            for group in groups
            if _members(group) not in begun and any(had[v] < share[v] for v in group)
        ]
        rotations = chain.from_iterable(map(rotated, [*begun.values(), *new]))
        return [seated for seated in rotations if seated not in started]

    def _groups_in(self, round: int) -> Iterator[Group]:
        if self._is_gauntlet:
            lineups = reference_lineups(self._references, self._seats)
            return ((agent, *lineup) for agent in self._agents for lineup in lineups)
        groups = groups_in(round, len(self._agents), self._seats)
        return (tuple(self._agents[number] for number in group) for group in groups)


def reference_lineups(references: Sequence[Version], seats: int) -> list[Group]:
    """The ways in which a gauntlet's references fill all seats but one.

    A launched reference fills them with copies of itself. One that connects by itself fills one
    seat, and the references after it the others.
    """
    ordered, lineups = sorted(references, key=str), {}
    for index, reference in enumerate(ordered):
        following = (ordered[index:] + ordered[:index])[: seats - 1]
        lineup = [reference] * (seats - 1) if reference.is_local else following
        if len(lineup) == seats - 1:
            lineups[_members(lineup)] = tuple(lineup)
    return list(lineups.values())


def _in_order_of_seats(group: Group, round: int) -> Group:
    """Vary who follows whom. Each even round reverses the order of the round before."""
    rng = random.Random((round + 1) // 2)
    order = rng.sample(group, len(group))
    return tuple(order if round % 2 else reversed(order))


def _members(seated: Sequence[Version]) -> Group:
    return tuple(sorted(seated, key=lambda version: version.id))


def _names(seated: Group) -> list[str]:
    return list(map(str, seated))
