"""The matches that are left to play, in memory that does not grow with the rounds."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Set

from plyground_server.identity import Version
from plyground_server.records import Fixture


def count_pairings(agents: int, references: int | None) -> int:
    """Count the pairs of agents that meet. `references` is None in a round robin."""
    return agents * (agents - 1) // 2 if references is None else agents * references


class Schedule:
    """Hands out fixtures: the earliest round first, and within it the longest-waiting agents.

    With `in_step`, no pairing gets more than a round ahead of the slowest, so that a tournament
    that is stopped early is still fair.

    A set of versions is an integer with a bit for each, so a million seatings take 125 KB.
    """

    def __init__(self, rounds: int, *, in_step: bool) -> None:
        self._rounds = rounds
        self._in_step = in_step
        self._bits: dict[Version, int] = {}
        self._last_start: dict[Version, int] = {}
        self._starts = 0
        # Round -> first seat -> the set of second seats whose next round against it is that one.
        self._waiting: dict[int, dict[Version, int]] = {}
        self._played: defaultdict[tuple[Version, Version], set[int]] = defaultdict(set)
        self._replays: list[Fixture] = []

    def add(
        self, ones: Collection[Version], others: Collection[Version], played: Iterable[Fixture] = ()
    ) -> None:
        """Schedule each of `ones` against each of `others`, from both seats, except `played`."""
        for version in (*ones, *others):
            self._bits.setdefault(version, 1 << len(self._bits))
            # A version that has not played sorts before all that have, in order of entry.
            self._last_start.setdefault(version, len(self._bits) - 2**32)
        for firsts, seconds in [(ones, others), (others, ones)]:
            rivals = self._bits_of(seconds)
            for first in firsts:
                self._queue(1, first, rivals & ~self._bits[first])
        for round, first, second in played:
            self._played[first, second].add(round)
        for (first, second), rounds in list(self._played.items()):
            if 1 in rounds:
                rounds.remove(1)
                self._advance(Fixture(1, first, second))

    def remove(self, version: Version) -> None:
        """Drop the fixtures that a version has yet to start."""
        for round, firsts in list(self._waiting.items()):
            for first, seconds in list(firsts.items()):
                self._unqueue(round, first, seconds if first == version else self._bits[version])
        self._replays = [fixture for fixture in self._replays if version not in fixture]
        for seating in [seating for seating in self._played if version in seating]:
            del self._played[seating]

    def clear(self) -> None:
        self._waiting.clear()
        self._played.clear()
        self._replays.clear()

    def count(self) -> int:
        """Count the fixtures that have yet to start."""
        waiting = sum(
            (self._rounds - round + 1) * seconds.bit_count()
            for round, firsts in self._waiting.items()
            for seconds in firsts.values()
        )
        return waiting - sum(map(len, self._played.values())) + len(self._replays)

    def __bool__(self) -> bool:
        return bool(self._waiting or self._replays)

    def peek(self, free: Set[Version], idle: Set[Version] = frozenset()) -> Fixture | None:
        """Return the next fixture between two `free` versions.

        Within a round, `idle` versions come first, because they need no process started.
        """
        for fixture in self._replays:
            if fixture.first in free and fixture.second in free:
                return fixture
        queue = sorted(self._bits.keys() & free, key=self._last_start.__getitem__)
        queues = [[v for v in queue if v in idle], queue] if idle else [queue]
        groups = [(versions, self._bits_of(versions)) for versions in queues]
        rounds = sorted(self._waiting)
        for round in rounds:
            if self._in_step and round > rounds[0] + 1:
                break
            for group, everyone in groups:
                for first in group:
                    if seconds := self._waiting[round].get(first, 0) & everyone:
                        second = next(v for v in group if self._bits[v] & seconds)
                        return Fixture(round, first, second)
        return None

    def take(self, free: Set[Version], idle: Set[Version] = frozenset()) -> Fixture | None:
        fixture = self.peek(free, idle)
        if fixture in self._replays:
            self._replays.remove(fixture)
        elif fixture:
            self._advance(fixture)
            self._starts += 2
            self._last_start[fixture.second] = self._starts - 1
            self._last_start[fixture.first] = self._starts
        return fixture

    def put_back(self, fixture: Fixture) -> None:
        self._replays.append(fixture)

    def _advance(self, fixture: Fixture) -> None:
        """Move a seating on to the next round that it has not played."""
        round, first, second = fixture
        self._unqueue(round, first, self._bits[second])
        played = self._played.get((first, second), set())
        next_round = round + 1
        while next_round in played:
            played.remove(next_round)
            next_round += 1
        if not played:
            self._played.pop((first, second), None)
        self._queue(next_round, first, self._bits[second])

    def _queue(self, round: int, first: Version, seconds: int) -> None:
        if seconds and round <= self._rounds:
            firsts = self._waiting.setdefault(round, {})
            firsts[first] = firsts.get(first, 0) | seconds

    def _unqueue(self, round: int, first: Version, seconds: int) -> None:
        firsts = self._waiting[round]
        firsts[first] &= ~seconds
        if not firsts[first]:
            del firsts[first]
        if not firsts:
            del self._waiting[round]

    def _bits_of(self, versions: Iterable[Version]) -> int:
        return sum(map(self._bits.__getitem__, versions))
