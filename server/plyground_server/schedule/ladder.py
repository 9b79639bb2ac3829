"""A ladder: each agent's next opponents are those whose results would tell the most."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Set
from itertools import chain, combinations, permutations

import numpy as np

from plyground_server.identity import Version
from plyground_server.ratings.estimates import Estimates
from plyground_server.ratings.evidence import Array, Indexes
from plyground_server.ratings.totals import Played
from plyground_server.records import ChosenGroup, Fixture, Progress, RankBy, StoredResult
from plyground_server.schedule.chosen import FOCUS_SHARE, ChosenSchedule
from plyground_server.settings import TournamentSettings

_ROUNDS_BEFORE_FOCUS = 8  # Before that, too little is known of who is at the top.
_OPTIMISM = 1.5  # Standard errors, added to an estimate to pick those that may be at the top.
# An opponent's worth is multiplied by these: for each earlier meeting, for each rotation that it
# is ahead of the others (up to a limit), and for being in another match.
_REMATCH, _AHEAD, _MOST_AHEAD, _BUSY = 0.5, 0.5, 4, 0.7
_UNLINKED = 1000  # Likewise, if no chain of matches links the two yet.


class Ladder(ChosenSchedule):
    """Chooses a group whenever an agent is free and lacks its share, so it never waits for a round.

    The agent with the fewest rotations chooses first. `seconds_run` is for the time budget.
    """

    def __init__(
        self, settings: TournamentSettings, seats: int, seed: int, seconds_run: Callable[[], float]
    ) -> None:
        super().__init__(seats)
        self._settings, self._seed, self._seconds_run = settings, seed, seconds_run
        self._estimates = Estimates()
        self._versions: list[Version] = []  # Each has its index here as its number.
        self._numbers: dict[Version, int] = {}
        self._latest: dict[str, int] = {}  # The number of each agent's latest version.
        self._had: Indexes = np.zeros(0, dtype=np.int64)  # Rotations, played or waiting.
        self._parts: Indexes = np.zeros(0, dtype=np.int64)  # Equal for those that matches link.
        self._met: defaultdict[int, Counter[int]] = defaultdict(Counter)
        self._last_rounds: dict[frozenset[Version], int] = {}  # Of each group.
        self._rounds_done = 0.0  # Rises by 1 when each agent could have had a rotation.

    def restore(self, progress: Progress) -> None:
        for version in progress.entrants:
            self._number(version)
        super().restore(progress)
        self._estimates.refine()
        for version in progress.entrants:  # Only now is it known how strong a predecessor was.
            self._start_near_predecessor(version)
        self._rounds_done = progress.chosen[-1].round - 1 if progress.chosen else 0
        self._rng = np.random.default_rng([self._seed, len(progress.chosen)])

    def enter(self, version: Version, started: Iterable[Fixture], *, is_reference: bool) -> None:
        self._active.add(version)
        self._number(version)
        self._start_near_predecessor(version)

    def count(self) -> int:
        had, rounds = self._had[self._numbers_of(self._active)], self._settings.rounds
        if len(had) < self._seats or not self._has_time():
            return super().count()
        owed = np.maximum(had, rounds).sum()
        if self._settings.focus:
            owed = max(owed, (1 + FOCUS_SHARE) * rounds * len(had))
        return super().count() + int(owed - had.sum())

    def versions_due(self) -> set[Version]:
        """Include the versions that are owed rotations, even with no opponents chosen yet."""
        if len(self._active) < self._seats or not self._has_time():
            return super().versions_due()
        rounds = self._settings.rounds
        lacking = {each for each in self._active if self._had[self._numbers[each]] < rounds}
        return super().versions_due() | lacking

    def can_play(self, present: Set[Version]) -> bool:
        numbers = self._numbers_of(present & self._active)
        if len(numbers) >= self._seats and self._has_time():
            lacks_share = self._had[numbers].min() < self._settings.rounds
            if lacks_share or self._is_focus_due(numbers):
                return True
        return super().can_play(present)

    def _add(self, group: ChosenGroup) -> None:
        super()._add(group)
        numbers = self._numbers_of(group.seated).tolist()
        self._had[numbers] += 1
        self._parts[np.isin(self._parts, self._parts[numbers])] = numbers[0]
        self._last_rounds[frozenset(group.seated)] = group.round
        for one, other in permutations(numbers, 2):
            self._met[one][other] += 1
        for one, other in combinations(numbers, 2):
            self._estimates.expect(one, other, self._seats / (self._seats - 1))

    def _note(self, result: StoredResult) -> None:
        numbers = self._numbers_of(result.fixture.seated).tolist()
        for one, other, score in Played(tuple(numbers), result.outcome.places, ()).scores():
            self._estimates.note(numbers[one], numbers[other], score, 1 / (self._seats - 1))

    def _choose_next(self, free: Set[Version], absent: Collection[Version]) -> Fixture | None:
        """Choose groups until one can start. A group may wait for a member that is in a match."""
        present = self._numbers_of(self._active.difference(absent))
        is_free = np.zeros(len(self._versions), dtype=bool)
        is_free[self._numbers_of(free & self._active)] = True
        while self._has_time() and (group := self._next_group(present, is_free, absent)):
            seated = tuple(self._versions[number] for number in self._rng.permutation(group))
            round = max(int(self._rounds_done), self._last_rounds.get(frozenset(seated), 0)) + 1
            self._rounds_done += self._seats / len(present)
            self._choose(ChosenGroup(round, seated, self._seconds_run()))
            if is_free[group].all():
                return Fixture(round, seated)
        return None

    def _next_group(
        self, present: Indexes, is_free: np.ndarray, absent: Collection[Version]
    ) -> list[int]:
        playable = (
            each.seated for each in self._waiting if not any(v in absent for v in each.seated)
        )
        booked = np.bincount(self._numbers_of(chain(*playable)), minlength=len(is_free))
        # An agent chooses only if no match waits for it, and is chosen if at most a rotation does.
        may_choose, may_be_chosen = is_free & (booked == 0), booked <= self._seats
        if len(present) < self._seats:
            return []
        if self._is_focus_due(present):
            top = self._top_of(present)
            choosers, pool = top[may_choose[top]], top[may_be_chosen[top]]
            if choosers.size and len(pool) >= self._seats:
                first = choosers[self._estimates.variances[choosers].argmax()]
                return self._group_around(int(first), pool, np.where(is_free[pool], 1, _BUSY))
        choosers = present[may_choose[present] & (self._had[present] < self._settings.rounds)]
        pool = present[may_be_chosen[present]]
        if not choosers.size or len(pool) < self._seats:
            return []
        first = choosers[(self._had[choosers] + self._rng.random(len(choosers))).argmin()]
        ahead = (self._had[pool] - self._had[pool[pool != first]].min()).clip(0, _MOST_AHEAD)
        return self._group_around(
            int(first), pool, _AHEAD**ahead * np.where(is_free[pool], 1, _BUSY)
        )

    def _group_around(self, first: int, pool: Indexes, worth: Array) -> list[int]:
        """Add the members of the pool that are worth the most as opponents, one by one."""
        worth = worth * self._rng.uniform(0.95, 1, len(pool))
        # A mean utility depends on the opponents, so those must not be chosen by their strength.
        if self._settings.rank_by is not RankBy.UTILITY:
            worth *= self._estimates.variance_removed(first, pool)
        if self._had[first]:  # Only agents that matches link can be compared.
            worth[self._parts[pool] != self._parts[first]] *= _UNLINKED
        group, met = [first], np.zeros(len(self._versions))
        while len(group) < self._seats:
            meetings = self._met[group[-1]]
            met[list(meetings)] += list(meetings.values())
            is_candidate = ~np.isin(pool, group)
            rematches = met[pool] - met[pool[is_candidate]].min()
            group.append(
                int(
                    pool[np.where(is_candidate, worth * _REMATCH ** rematches.clip(0), -1).argmax()]
                )
            )
        return group

    def _is_focus_due(self, present: Indexes) -> bool:
        had, rounds = self._had[present], self._settings.rounds
        level = min(had.min(), rounds)
        if not self._settings.focus or level < min(rounds, _ROUNDS_BEFORE_FOCUS):
            return False
        return bool(had.sum() < (1 + FOCUS_SHARE) * level * len(had))

    def _top_of(self, present: Indexes) -> Indexes:
        estimates, size = self._estimates, max(self._settings.focus or 0, self._seats)
        hopes = estimates.means[present] + _OPTIMISM * np.sqrt(estimates.variances[present])
        return present[np.argsort(-hopes)[:size]]

    def _has_time(self) -> bool:
        budget = self._settings.time_budget
        return budget is None or self._seconds_run() < budget

    def _number(self, version: Version) -> None:
        if version not in self._numbers:
            self._numbers[version] = len(self._versions)
            self._versions.append(version)
            self._had = np.append(self._had, 0)
            self._parts = np.append(self._parts, self._numbers[version])
            self._estimates.add()

    def _start_near_predecessor(self, version: Version) -> None:
        number, predecessor = self._numbers[version], self._latest.get(version.agent)
        if predecessor is not None and not self._had[number]:
            self._estimates.start_at(number, self._estimates.means[predecessor])
        self._latest[version.agent] = number

    def _numbers_of(self, versions: Iterable[Version]) -> Indexes:
        return np.fromiter(map(self._numbers.__getitem__, versions), dtype=np.int64)
