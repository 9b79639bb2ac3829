"""The base of the schedules that choose their groups from results."""

from abc import abstractmethod
from collections.abc import Set

from plyground_server.identity import Version
from plyground_server.records import ChosenGroup, Fixture, Progress, StoredResult
from plyground_server.schedule.base import Schedule, rotated

FOCUS_SHARE = 0.5  # The matches that a ladder's `focus` adds, as a share of everyone's.


class ChosenSchedule(Schedule):
    """Each group that is chosen is stored, so that a later referee goes on with the same ones."""

    def __init__(self, seats: int) -> None:
        super().__init__()
        self._seats = seats
        self._active: set[Version] = set()
        self._waiting: dict[Fixture, None] = {}  # In the order of their choice.
        self._unsaved: list[ChosenGroup] = []

    def restore(self, progress: Progress) -> None:
        self._active = set(progress.field)
        for group in progress.chosen:
            self._add(group)
        for result in progress.results:
            self._waiting.pop(result.fixture, None)
            self._note(result)
        self._advance()

    def retire(self, version: Version) -> None:
        super().retire(version)
        self._active.remove(version)
        self._waiting = {each: None for each in self._waiting if version not in each.seated}
        self._advance()

    def note_result(self, result: StoredResult) -> None:
        self._note(result)
        self._advance()

    def count(self) -> int:
        return super().count() + len(self._waiting)

    def versions_due(self) -> set[Version]:
        chosen = {version for fixture in self._waiting for version in fixture.seated}
        return super().versions_due() | chosen

    def take_chosen(self) -> list[ChosenGroup]:
        chosen, self._unsaved = self._unsaved, []
        return chosen

    def _choose(self, group: ChosenGroup) -> None:
        self._unsaved.append(group)
        self._add(group)

    def _add(self, group: ChosenGroup) -> None:
        """Take a group that has been chosen, now or by an earlier referee."""
        if len(group.seated) == self._seats and self._active.issuperset(group.seated):
            self._waiting |= {Fixture(group.round, each): None for each in rotated(group.seated)}

    @abstractmethod
    def _note(self, result: StoredResult) -> None: ...

    def _advance(self) -> None:
        """Choose the groups that the results so far have settled."""

    def _next(self, free: Set[Version], idle: Set[Version]) -> Fixture | None:
        for allowed in [idle & free, free] if idle else [free]:
            for fixture in self._waiting:
                if all(version in allowed for version in fixture.seated):
                    return fixture
        return None

    def _start(self, fixture: Fixture) -> None:
        del self._waiting[fixture]
