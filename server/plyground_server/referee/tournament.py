"""A tournament in progress: who is in it, and what is left to play."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Set
from functools import lru_cache

from plyground_games import load_game
from plyground_games.outcomes import Void
from plyground_server.identity import Version
from plyground_server.ratings.comparison import Comparison, Half
from plyground_server.records import Attempt, Fixture, State, fingerprint
from plyground_server.referee.client import Client, Terms
from plyground_server.referee.outbox import Outbox
from plyground_server.referee.pulse import Pulse
from plyground_server.schedule.fixtures import Schedule
from plyground_server.schedule.seeds import Luck
from plyground_server.store.tournaments import SavedTournament

log = logging.getLogger(__name__)

_OPENINGS_KEPT = 1024
MAX_ATTEMPTS = 3  # At one fixture, when faults of the rules or the host spoil them.


class Tournament:
    def __init__(self, saved: SavedTournament, pulse: Pulse, *, is_new: bool) -> None:
        self.id = saved.id
        self.settings = saved.settings
        self.game = load_game(saved.settings.game)
        self.luck = Luck(saved.seed, self.game, self.settings, saved.references)
        self.opening = lru_cache(_OPENINGS_KEPT)(self.luck.opening)
        self.state = saved.state
        self.closed = saved.closed
        self.field = set(saved.field)
        self.references = saved.references
        self.is_new = is_new  # Or else it was taken up after an interruption.
        self.pulse = pulse
        self.running_since = pulse.now()
        # A remote agent may still be thinking over a turn that the last referee gave it.
        longest_turn = 0 if is_new else self.settings.clock.allowance
        self.earlier_turns_end = time.monotonic() + longest_turn
        self.in_play: set[Fixture] = set()  # Started, and not yet stored.
        self.given_up = 0  # Fixtures at which every attempt was void.
        self.ended = asyncio.Event()

        self._silent_streams: dict[Version, Outbox | None] = {}
        self._faults: Counter[Fixture] = Counter()
        # In an open tournament an absent agent must not hold the others back.
        self._schedule = Schedule(self.settings.rounds, in_step=not self.settings.open)
        players = [version for version in saved.field if version not in self.references]
        rivals = self.field & self.references if self.references else players
        self._schedule.add(players, rivals, saved.played)

        self.comparison = Comparison(saved.settings.test) if saved.settings.test else None
        for half in saved.halves:
            self._compare(half)

    @property
    def takes_latecomers(self) -> bool:
        return self.settings.open and not self.closed and not self.state.is_over

    @property
    def matches_left(self) -> int:
        return len(self.in_play) + self._schedule.count()

    def is_yardstick(self, version: Version) -> bool:
        """One that we run for others to be marked against. Its faults hand them no win."""
        return version.is_local and version in self.references and not self.comparison

    def is_exempt(self, version: Version) -> bool:
        """From the limits, so that load cannot weaken it."""
        return version.has_fixed_budget and self.is_yardstick(version)

    def terms_for(self, version: Version) -> Terms:
        if self.is_exempt(version):
            return Terms(game=self.game)
        return Terms(self.settings.memory, bool(self.settings.cpu_time), self.game)

    def excuses_no_show(self, client: Client) -> bool:
        """An open tournament waits for a remote agent whose machine may have gone to sleep.

        An agent that connects again, and is again not ready, is awake and forfeits.
        """
        if client.version.is_local or not self.settings.open:
            return False
        return self._silent_streams.setdefault(client.version, client.outbox) is client.outbox

    def note_ready(self, version: Version) -> None:
        self._silent_streams.pop(version, None)

    def would_admit(self, version: Version) -> bool:
        return self.takes_latecomers and version not in self.field and version.plays(self.game.name)

    def versions_of(self, agent: str) -> list[Version]:
        return [version for version in self.field if version.agent == agent]

    def warn_if_unexpected(self, version: Version) -> None:
        expected = [v for v in self.versions_of(version.agent) if not v.is_local]
        if expected and version not in expected and not self.settings.open:
            log.warning("%s connected, but tournament %d plays %s.", version, self.id, expected[0])

    def enter(self, version: Version, is_reference: bool, played: Iterable[Fixture]) -> None:
        rivals = self.field
        if self.references:
            rivals = self.field - self.references if is_reference else self.field & self.references
        if is_reference:
            self.references.add(version)
        started = [fixture for fixture in self.in_play if version in fixture]
        self._schedule.add([version], rivals, {*played, *started})
        self.field.add(version)

    def retire(self, version: Version) -> None:
        self.field.remove(version)
        self._schedule.remove(version)

    def play_only(self, fixture: Fixture) -> None:
        self.closed = True
        self._schedule.clear()
        self._schedule.put_back(fixture)

    def has_given_up_on(self, absent_since: float | None) -> bool:
        """None stands for an agent that this referee has not seen at all."""
        if absent_since is None and not self.is_new and not self.settings.open:
            return False  # It may well not know that the tournament is going on again.
        since = max(self.running_since, absent_since or self.running_since)
        return self.pulse.now() - since > self.settings.startup_time

    def start_next(self, free: Set[Version], idle: Set[Version]) -> Fixture | None:
        fixture = self._schedule.take(free, idle) if self.state is State.RUNNING else None
        if fixture:
            self.in_play.add(fixture)
        return fixture

    def settle(self, attempt: Attempt) -> None:
        """Takes note of a stored attempt, and schedules a void one again."""
        fixture, ending = attempt.fixture, attempt.ending
        self.in_play.remove(fixture)
        if not isinstance(ending, Void):
            if ending.at_fault:
                seats = (fixture.first.agent, fixture.second.agent)
                log.info(
                    "Match %d, %s against %s: %s. %s",
                    attempt.id,
                    *seats,
                    ending.reason,
                    ending.detail,
                )
            if self.comparison:
                mark = fingerprint(self.settings.game, fixture, ending.result, attempt.moves)
                is_first = fixture.second in self.references
                self._compare(
                    Half(fixture.round, is_first, ending.result, mark, bool(ending.at_fault))
                )
            return
        if ending.may_recur:
            self._faults[fixture] += 1
            log.warning(
                "Attempt %d of %d at %s against %s in round %d was void. %s",
                *(self._faults[fixture], MAX_ATTEMPTS, fixture.first.agent, fixture.second.agent),
                *(fixture.round, ending.cause),
            )
        else:
            log.info("Attempt %d was void. %s", attempt.id, ending.cause)
        are_entered = {fixture.first, fixture.second} <= self.field
        if are_entered and self._faults[fixture] < MAX_ATTEMPTS:
            self._schedule.put_back(fixture)
        elif are_entered:
            self.given_up += 1
            if self.comparison:
                self._schedule.clear()  # It takes pairs in order, so it cannot go past this one.

    def is_idle(self, is_present: Callable[[Version], bool]) -> bool:
        return not self.in_play and not self._schedule.peek(set(filter(is_present, self.field)))

    def is_complete(self, absent_since: Callable[[Version], float | None]) -> bool:
        if self.state is not State.RUNNING or self.in_play:
            return False
        if self.settings.open:
            return self.closed and self.is_idle(lambda v: not self.has_given_up_on(absent_since(v)))
        return not self._schedule

    def _compare(self, half: Half) -> None:
        if self.comparison:
            self.comparison.add(half)
            if self.comparison.is_over:
                self._schedule.clear()
