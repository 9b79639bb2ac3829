"""A round robin, in memory that grows with the pairings and not with the rounds."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import product
from typing import TypeVar

from plyground_server.identity import Version
from plyground_server.records import Fixture

T = TypeVar("T")
Seating = tuple[Version, Version]


def circle_pairings(field: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Every two once, ordered by the circle method so that all play at about the same rate."""
    circle: list[T | None] = [*field, None] if len(field) % 2 else [*field]
    for _ in range(len(circle) - 1):
        for one, other in zip(circle[: len(circle) // 2], reversed(circle), strict=False):
            if one is not None and other is not None:  # A bye is no match.
                yield one, other
        circle.insert(1, circle.pop())


def pairings(field: Sequence[T], references: Collection[T]) -> Iterable[tuple[T, T]]:
    """A round robin's or, if there are references, a gauntlet's."""
    if not references:
        return circle_pairings(field)
    fixed = [one for one in field if one in references]
    return product([one for one in field if one not in references], fixed)


def count_pairings(agents: int, references: int | None) -> int:
    """`references` is None in a round robin."""
    return agents * (agents - 1) // 2 if references is None else agents * references


class RoundRobin:
    """Hands out fixtures, the earliest round first.

    With `in_step`, no pairing gets more than a round ahead of the slowest, so that a tournament
    that is stopped early is still fair.
    """

    def __init__(self, rounds: int, *, in_step: bool) -> None:
        self._rounds = rounds
        self._in_step = in_step
        # Each seating waits under the next round that it has to play.
        self._waiting: dict[int, OrderedDict[Seating, None]] = {}
        self._played: defaultdict[Seating, set[int]] = defaultdict(set)  # In rounds yet to come.
        self._again: list[Fixture] = []

    def add(self, pairings: Iterable[Seating], played: Iterable[Fixture] = ()) -> None:
        """Schedules pairings from both seats, but for the fixtures that have been played."""
        for fixture in played:
            self._played[fixture.first, fixture.second].add(fixture.round)
        for one, other in pairings:
            self._queue((one, other), 1)
            self._queue((other, one), 1)

    def remove(self, version: Version) -> None:
        """Drops the fixtures that a version has yet to start."""
        for round, seatings in list(self._waiting.items()):
            for seating in [seating for seating in seatings if version in seating]:
                self._unqueue(seating, round)
        self._again = [fixture for fixture in self._again if version not in fixture]

    def clear(self) -> None:
        self._waiting.clear()
        self._again.clear()

    def count(self) -> int:
        """The fixtures that have yet to start."""
        return len(self._again) + sum(
            self._rounds - round + 1 - len(self._played.get(seating, ()))
            for round, seatings in self._waiting.items()
            for seating in seatings
        )

    def __bool__(self) -> bool:
        return bool(self._waiting or self._again)

    def peek(self, can_play: Callable[[Version], bool]) -> Fixture | None:
        """The next fixture of which both versions can play."""
        for fixture in self._again:
            if can_play(fixture.first) and can_play(fixture.second):
                return fixture
        rounds = sorted(self._waiting)
        for round in rounds:
            if self._in_step and round > rounds[0] + 1:
                break
            for first, second in self._waiting[round]:
                if can_play(first) and can_play(second):
                    return Fixture(round, first, second)
        return None

    def take(self, can_play: Callable[[Version], bool]) -> Fixture | None:
        fixture = self.peek(can_play)
        if fixture in self._again:
            self._again.remove(fixture)
        elif fixture:
            self._unqueue((fixture.first, fixture.second), fixture.round)
            self._queue((fixture.first, fixture.second), fixture.round + 1)
        return fixture

    def put_back(self, fixture: Fixture) -> None:
        self._again.append(fixture)

    def _queue(self, seating: Seating, round: int) -> None:
        played = self._played.get(seating, set())
        while round in played:
            played.remove(round)
            round += 1
        if round <= self._rounds:
            self._waiting.setdefault(round, OrderedDict())[seating] = None

    def _unqueue(self, seating: Seating, round: int) -> None:
        del self._waiting[round][seating]
        if not self._waiting[round]:
            del self._waiting[round]
