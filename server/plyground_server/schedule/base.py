"""The interface of a schedule, which says what is left to play."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Set

from plyground_server.identity import Version
from plyground_server.records import Fixture


class Schedule(ABC):
    """Hands out fixtures. One that is put back, after a void attempt, comes before all others."""

    def __init__(self) -> None:
        self._replays: list[Fixture] = []

    @abstractmethod
    def enter(
        self, agents: Iterable[Version], references: Iterable[Version], started: Iterable[Fixture]
    ) -> None:
        """Add versions to the field. `started` has their fixtures that are stored or in play."""

    def retire(self, version: Version) -> None:
        """Drop the fixtures that a version has yet to start."""
        self._replays = [fixture for fixture in self._replays if version not in fixture.seated]

    def clear(self) -> None:
        """Drop every fixture that has yet to start."""
        self._replays.clear()

    def count(self) -> int:
        """Count the fixtures that have yet to start."""
        return len(self._replays)

    def __bool__(self) -> bool:
        return bool(self._replays)

    def peek(self, free: Set[Version], idle: Set[Version] = frozenset()) -> Fixture | None:
        """Return the next fixture whose versions are all `free`.

        Within a round, `idle` versions come first, because they need no process started.
        """
        for fixture in self._replays:
            if set(fixture.seated) <= free:
                return fixture
        return self._next(free, idle)

    def take(self, free: Set[Version], idle: Set[Version] = frozenset()) -> Fixture | None:
        fixture = self.peek(free, idle)
        if fixture in self._replays:
            self._replays.remove(fixture)
        elif fixture:
            self._start(fixture)
        return fixture

    def put_back(self, fixture: Fixture) -> None:
        self._replays.append(fixture)

    @abstractmethod
    def _next(self, free: Set[Version], idle: Set[Version]) -> Fixture | None: ...

    @abstractmethod
    def _start(self, fixture: Fixture) -> None:
        """Note that the fixture that `_next` gave has been taken."""
