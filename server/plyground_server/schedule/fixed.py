"""The schedules whose fixtures do not depend on results: round robin, gauntlet and comparison."""

from collections.abc import Iterable, Set

from plyground_games import Mover, Traits
from plyground_server.identity import Version
from plyground_server.ratings.comparison import ComparedMatch, Comparison
from plyground_server.records import Fixture, Progress, StoredResult
from plyground_server.schedule.base import Schedule
from plyground_server.schedule.groups import GroupQueue
from plyground_server.schedule.pairs import PairQueue
from plyground_server.settings import TournamentSettings

# A large gauntlet cannot keep every agent's process alive, and a start costs as much as ten quick
# matches. So there an agent plays several rounds together.
_LARGE_GAUNTLET_AGENTS = 11
_LARGE_GAUNTLET_LEAD = 9


class RoundRobin(Schedule):
    """In each round, every group of agents plays a rotation."""

    _plays_only_references = False

    def __init__(self, settings: TournamentSettings, seats: int) -> None:
        super().__init__()
        self._is_open = settings.open
        options = {
            "is_gauntlet": self._plays_only_references,
            "in_step": not settings.open,  # An absent agent must not hold an open field back.
        }
        self._queue = (
            PairQueue(settings.rounds, **options)
            if seats == 2
            else GroupQueue(seats, settings.rounds, **options)
        )

    def restore(self, progress: Progress) -> None:
        agents = [version for version in progress.field if version not in progress.references]
        references = [version for version in progress.field if version in progress.references]
        self._queue.enter(agents, references, progress.played)
        if references and len(agents) >= _LARGE_GAUNTLET_AGENTS and not self._is_open:
            self._queue.lead = _LARGE_GAUNTLET_LEAD

    def enter(self, version: Version, started: Iterable[Fixture], *, is_reference: bool) -> None:
        agents, references = ([], [version]) if is_reference else ([version], [])
        self._queue.enter(agents, references, started)

    def retire(self, version: Version) -> None:
        super().retire(version)
        self._queue.retire(version)

    def count(self) -> int:
        return super().count() + self._queue.count()

    def versions_due(self) -> set[Version]:
        return super().versions_due() | self._queue.versions_due()

    def clear(self) -> None:
        """Drop every fixture that has yet to start."""
        self._replays.clear()
        self._queue.clear()

    def can_play(self, present: Set[Version]) -> bool:
        return bool(self._replays or self._queue) and super().can_play(present)

    def _next(self, free: Set[Version], idle: Set[Version]) -> Fixture | None:
        return self._queue.next(free, idle)

    def _start(self, fixture: Fixture) -> None:
        self._queue.start(fixture)


class Gauntlet(RoundRobin):
    """In each round, every agent plays a rotation against each reference."""

    _plays_only_references = True


class ComparisonSchedule(Gauntlet):
    """A gauntlet of one against one, which ends as soon as its sequential test does."""

    def __init__(self, settings: TournamentSettings, traits: Traits) -> None:
        super().__init__(settings, traits.seats)
        assert settings.test
        self.comparison = Comparison(settings.test, traits, settings.rank_by)

    def restore(self, progress: Progress) -> None:
        super().restore(progress)
        self._baselines = progress.references
        for result in progress.results:
            self.note_result(result)

    def note_result(self, result: StoredResult) -> None:
        (round, seated), outcome, fingerprint = result
        seat = next(Mover(i) for i, version in enumerate(seated) if version not in self._baselines)
        self.comparison.add(ComparedMatch(round, seat, outcome, fingerprint))
        if self.comparison.is_over:
            self.clear()

    def give_up(self, fixture: Fixture) -> None:
        self.clear()  # The test takes rotations in order, so it cannot skip this one.
