"""The fixtures of a round robin or a gauntlet of two seats, in bounded memory."""

from collections import defaultdict
from collections.abc import Iterable, Set

from plyground_server.identity import Version
from plyground_server.records import Fixture


class PairQueue:
    """Hands out fixtures: the earliest round first, and within it the longest-waiting agents.

    Agents whose processes are idle go first, for up to `lead` rounds more. With `in_step`, no
    pairing gets further than that ahead of the slowest, so that stopping early is still fair.

    A set of versions is an integer with a bit for each, so a million seatings take 125 KB.
    """

    def __init__(self, rounds: int, *, is_gauntlet: bool, in_step: bool) -> None:
        self.lead = 1
        self._is_gauntlet = is_gauntlet
        self._agents: list[Version] = []
        self._references: list[Version] = []
        self._rounds = rounds
        self._in_step = in_step
        self._bits: dict[Version, int] = {}
        self._last_start: dict[Version, int] = {}
        self._starts = 0
        # Round -> first seat -> the set of second seats whose next round against it is that one.
        self._waiting: dict[int, dict[Version, int]] = {}
        self._played: defaultdict[tuple[Version, Version], set[int]] = defaultdict(set)

    def enter(
        self, agents: Iterable[Version], references: Iterable[Version], started: Iterable[Fixture]
    ) -> None:
        agents, references = list(agents), list(references)
        for version in (*agents, *references):
            self._bits.setdefault(version, 1 << len(self._bits))
            # A version that has not played sorts before all that have, in order of entry.
            self._last_start.setdefault(version, len(self._bits) - 2**32)
        self._agents += agents
        self._references += references
        self._pair(agents, self._references if self._is_gauntlet else self._agents)
        self._pair(references, self._agents)
        for round, (first, second) in started:
            self._played[first, second].add(round)
        for seated, rounds in list(self._played.items()):
            if 1 in rounds:
                rounds.remove(1)
                self._advance(Fixture(1, seated))

    def retire(self, version: Version) -> None:
        (self._references if version in self._references else self._agents).remove(version)
        for round, firsts in list(self._waiting.items()):
            for first, seconds in list(firsts.items()):
                self._unqueue(round, first, seconds if first == version else self._bits[version])
        for seating in [seating for seating in self._played if version in seating]:
            del self._played[seating]

    def clear(self) -> None:
        self._waiting.clear()
        self._played.clear()

    def count(self) -> int:
        """Count the fixtures that have yet to start."""
        waiting = sum(
            (self._rounds - round + 1) * seconds.bit_count()
            for round, firsts in self._waiting.items()
            for seconds in firsts.values()
        )
        return waiting - sum(map(len, self._played.values()))

    def versions_due(self) -> set[Version]:
        due = 0
        for firsts in self._waiting.values():
            for first, seconds in firsts.items():
                due |= self._bits[first] | seconds
        return {version for version, bit in self._bits.items() if bit & due}

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def next(self, free: Set[Version], idle: Set[Version]) -> Fixture | None:
        queue = sorted(self._bits.keys() & free, key=self._last_start.__getitem__)
        rounds = sorted(self._waiting)
        if self._in_step:
            rounds = [round for round in rounds if round <= rounds[0] + self.lead]
        earliest = self._first_among(queue, rounds)
        if not earliest or not idle:
            return earliest
        near = [round for round in rounds if 0 <= round - earliest.round <= self.lead]
        return self._first_among([v for v in queue if v in idle], near) or earliest

    def start(self, fixture: Fixture) -> None:
        self._advance(fixture)
        for version in reversed(fixture.seated):
            self._starts += 1
            self._last_start[version] = self._starts

    def _first_among(self, queue: list[Version], rounds: list[int]) -> Fixture | None:
        everyone = self._bits_of(queue)
        for round in rounds:
            for first in queue:
                if seconds := self._waiting[round].get(first, 0) & everyone:
                    second = next(v for v in queue if self._bits[v] & seconds)
                    return Fixture(round, (first, second))
        return None

    def _pair(self, ones: list[Version], others: list[Version]) -> None:
        """Schedule each of `ones` against each of `others`, from both seats."""
        for firsts, seconds in [(ones, others), (others, ones)]:
            rivals = self._bits_of(seconds)
            for first in firsts:
                self._queue(1, first, rivals & ~self._bits[first])

    def _advance(self, fixture: Fixture) -> None:
        """Move a seating on to the next round that it has not played."""
        round, (first, second) = fixture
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
