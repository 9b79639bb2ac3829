"""The interface of a schedule: it is told results, and asked for the next playable fixture."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Set

from plyground_server.identity import Version
from plyground_server.records import ChosenGroup, Fixture, Progress, StoredResult


class Schedule(ABC):
    """Hands out fixtures. One that is put back, after a void attempt, comes before all others."""

    def __init__(self) -> None:
        self._replays: list[Fixture] = []

    @abstractmethod
    def restore(self, progress: Progress) -> None:
        """Take the field, and whatever has been played. Call this once, before anything else."""

    def enter(self, version: Version, started: Iterable[Fixture], *, is_reference: bool) -> None:
        """Add a latecomer. `started` has its fixtures that are stored or in play."""
        raise TypeError(f"A {type(self).__name__} has a fixed field.")

    def retire(self, version: Version) -> None:
        """Drop the fixtures that a version has yet to start."""
        self._replays = [fixture for fixture in self._replays if version not in fixture.seated]

    def note_result(self, result: StoredResult) -> None:  # noqa: B027
        """Take a match that has been stored."""

    def put_back(self, fixture: Fixture) -> None:
        self._replays.append(fixture)

    def give_up(self, fixture: Fixture) -> None:  # noqa: B027
        """Note that a fixture will not be played, because every attempt at it was void."""

    def count(self) -> int:
        """Count the fixtures that have yet to start. Where results decide, this is an estimate."""
        return len(self._replays)

    def versions_due(self) -> set[Version]:
        """The versions that have a fixture which has yet to start."""
        return {version for fixture in self._replays for version in fixture.seated}

    def can_play(self, present: Set[Version]) -> bool:
        """Whether a match could start if all of these versions were free."""
        return bool(self._replay_among(present) or self._next(present, frozenset()))

    def take(
        self,
        free: Set[Version],
        idle: Set[Version] = frozenset(),
        absent: Collection[Version] = frozenset(),
    ) -> Fixture | None:
        """Start the next fixture whose versions are all `free`.

        `idle` versions are preferred, because they need no process started. No new group is
        chosen with an `absent` one.
        """
        if fixture := self._replay_among(free):
            self._replays.remove(fixture)
        elif fixture := self._next(free, idle) or self._choose_next(free, absent):
            self._start(fixture)
        return fixture

    def take_chosen(self) -> list[ChosenGroup]:
        """Return the groups that were chosen from results since the last call, to be stored."""
        return []

    def _replay_among(self, free: Set[Version]) -> Fixture | None:
        return next((fixture for fixture in self._replays if set(fixture.seated) <= free), None)

    @abstractmethod
    def _next(self, free: Set[Version], idle: Set[Version]) -> Fixture | None: ...

    def _choose_next(self, free: Set[Version], absent: Collection[Version]) -> Fixture | None:
        """Make a new fixture, if the schedule does so on demand."""
        return None

    @abstractmethod
    def _start(self, fixture: Fixture) -> None: ...


def rotated(seated: tuple[Version, ...]) -> list[tuple[Version, ...]]:
    """The seatings of a rotation."""
    return [seated[turn:] + seated[:turn] for turn in range(len(seated))]
