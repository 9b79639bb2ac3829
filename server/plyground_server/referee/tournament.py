"""A tournament in progress: who is in it, and what is left to play."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable

from plyground_games import load_game
from plyground_server.identity import Version
from plyground_server.records import Attempt, Fixture, State, Void
from plyground_server.schedule.round_robin import RoundRobin, circle_pairings
from plyground_server.schedule.seeds import Seed
from plyground_server.store.tournaments import SavedTournament

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 3  # At one fixture, when faults of the rules or the host spoil them.


class Tournament:
    def __init__(self, saved: SavedTournament) -> None:
        self.id = saved.id
        self.settings = saved.settings
        self.game = load_game(saved.settings.game)
        self.seed = Seed(saved.seed)
        self.state = saved.state
        self.closed = saved.closed
        self.field = {version.agent: version for version in saved.field}
        self.launches = any(version.is_local for version in saved.field)
        self.taken_up_at = time.monotonic()
        self.in_play: set[Fixture] = set()  # Started, and not yet stored.
        self.ended = asyncio.Event()

        self._faults: Counter[Fixture] = Counter()
        # In an open tournament an absent agent must not hold the others back.
        self._schedule = RoundRobin(self.settings.rounds, in_step=not self.settings.open)
        self._schedule.add(circle_pairings(saved.field), saved.played)

    @property
    def takes_latecomers(self) -> bool:
        return self.settings.open and not self.closed and not self.state.is_over

    def would_admit(self, version: Version) -> bool:
        is_new = self.field.get(version.agent) != version
        return self.takes_latecomers and is_new and version.plays(self.game.name)

    def enter(self, version: Version, played: Iterable[Fixture]) -> None:
        """Schedules a version against everyone, in place of its agent's earlier one."""
        if earlier := self.field.pop(version.agent, None):
            self._schedule.remove(earlier)
        started = [fixture for fixture in self.in_play if version in fixture]
        self._schedule.add([(version, rival) for rival in self.field.values()], [*played, *started])
        self.field[version.agent] = version
        self.launches |= version.is_local

    def start_next(self, can_play: Callable[[Version], bool]) -> Fixture | None:
        fixture = self._schedule.take(can_play) if self.state is State.RUNNING else None
        if fixture:
            self.in_play.add(fixture)
        return fixture

    def settle(self, attempt: Attempt) -> None:
        """Takes note of a stored attempt, and schedules a void one again."""
        fixture, ending = attempt.fixture, attempt.ending
        self.in_play.remove(fixture)
        if not isinstance(ending, Void):
            return
        if ending.may_recur:
            self._faults[fixture] += 1
            log.warning(
                "Attempt %d of %d at %s against %s in round %d was void. %s",
                *(self._faults[fixture], MAX_ATTEMPTS, fixture.first.agent, fixture.second.agent),
                *(fixture.round, ending.cause),
            )
        are_entered = all(self.field.get(v.agent) == v for v in (fixture.first, fixture.second))
        if are_entered and self._faults[fixture] < MAX_ATTEMPTS:
            self._schedule.put_back(fixture)

    def is_idle(self, is_present: Callable[[Version], bool]) -> bool:
        return not self.in_play and not self._schedule.peek(is_present)

    def is_complete(self, is_present: Callable[[Version], bool]) -> bool:
        if self.state is not State.RUNNING or self.in_play:
            return False
        if self.settings.open:
            return self.closed and self.is_idle(is_present)
        return not self._schedule
