"""A tournament in progress: who is in it, and what is left to play."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set

from plyground_games import load_game
from plyground_games.clock import Instant
from plyground_games.faults import RulesFault
from plyground_games.match import Match
from plyground_games.outcomes import Outcome, Void
from plyground_server.identity import Version
from plyground_server.records import (
    Attempt,
    ChosenGroup,
    Fixture,
    RankBy,
    State,
    StoredResult,
    fingerprint,
)
from plyground_server.referee.clock import Countdown, RefereeClock
from plyground_server.referee.events import Connection
from plyground_server.referee.session import AgentSession, ProcessConfig
from plyground_server.schedule.fixed import ComparisonSchedule, RoundRobin
from plyground_server.schedule.kinds import new_schedule
from plyground_server.schedule.seeds import TournamentSeeds
from plyground_server.store.tournaments import SavedTournament

log = logging.getLogger(__name__)

TRIAL_ID = 0  # Of every tournament that is a trial, and so is not stored.
MAX_ATTEMPTS = 3  # At one fixture, if faults of the rules or the host keep voiding it.


class Tournament:
    def __init__(self, saved: SavedTournament, clock: RefereeClock, *, is_new: bool) -> None:
        self.id = saved.id
        self.is_trial = saved.id == TRIAL_ID
        self.challenger = saved.challenger
        self.settings = saved.settings
        self.game = load_game(saved.settings.game)
        self.traits = self.game.traits
        self.has_own_rules = bool(self.game.rules_hash)  # They run in another process.
        self.references = set(saved.progress.references)
        self.seeds = TournamentSeeds(saved.seed, self.game, self.settings, self.references)
        self.state = saved.state
        self.closed = saved.closed
        self.field = set(saved.progress.field)
        self.is_new = is_new  # False if it was restored from the database.
        self.clock = clock
        self.running_since = clock.now()
        self._seconds_before = _seconds_already_run(saved)  # Up to `running_since`.
        self.in_play: set[Fixture] = set()  # Started, and not yet stored.
        self.given_up = 0  # Fixtures at which every attempt was void.
        self.rules_fault = ""  # The first error in the rules, which `run` reports at the end.
        self.last_attempt: Attempt | None = None
        self.last_match_seconds = 0.0
        self.ended = asyncio.Event()

        # A remote agent may still be thinking about a turn that the previous referee gave it.
        self._previous_turns = Countdown(clock, 0 if is_new else self.settings.clock.allowance)
        self._no_show_connections: dict[Version, Connection | None] = {}
        self._void_counts: Counter[Fixture] = Counter()
        self._schedule = new_schedule(
            self.settings,
            self.traits,
            has_references=bool(self.references),
            seed=saved.seed.derive("schedule"),
            seconds_run=self.seconds_run,
        )
        self._schedule.restore(saved.progress)
        schedule = self._schedule
        self.comparison = schedule.comparison if isinstance(schedule, ComparisonSchedule) else None

    def __str__(self) -> str:
        return f"challenge {self.id}" if self.challenger else f"tournament {self.id}"

    @property
    def takes_latecomers(self) -> bool:
        return self.settings.open and not self.closed and not self.state.is_over

    @property
    def matches_left(self) -> int:
        return len(self.in_play) + self._schedule.count()

    def is_exempt(self, version: Version) -> bool:
        """True for a launched reference that has no limits, so that load cannot weaken it."""
        return version.has_fixed_budget and self._is_marking_reference(version)

    def process_config(self, version: Version) -> ProcessConfig:
        if self.is_exempt(version):
            return ProcessConfig(game=self.game)
        return ProcessConfig(self.settings.memory, bool(self.settings.cpu_time), self.game)

    def new_match(self, fixture: Fixture, sessions: Sequence[AgentSession]) -> Match[Instant]:
        # An agent that is still within its time for an abandoned turn cannot say ready yet.
        still_thinking = max(session.abandoned_turn.seconds_left for session in sessions)
        if not all(session.is_launched for session in sessions):
            still_thinking = max(still_thinking, self._previous_turns.seconds_left)
        seated = zip(self.traits.all_seats, sessions, strict=True)
        launched = {seat: session.version for seat, session in seated if session.is_launched}
        return Match(
            self.game,
            None if self.has_own_rules else self.seeds.rules_for(fixture),
            clock=self.settings.clock,
            startup_seconds=self.settings.startup_time + still_thinking,
            now=self.clock.now,
            exempt=[seat for seat in launched if self.is_exempt(launched[seat])],
            references=[seat for seat in launched if self._is_marking_reference(launched[seat])],
            must_start=bool(self.comparison),
            checks_lowest=self.settings.rank_by is RankBy.UTILITY,
        )

    def forgives_no_show(self, session: AgentSession) -> bool:
        """An open tournament waits for a remote agent whose machine may have gone to sleep.

        An agent that connects again, and is again not ready, is awake and forfeits.
        """
        if session.is_launched or not self.settings.open:
            return False
        first = self._no_show_connections.setdefault(session.version, session.connection)
        return first is session.connection

    def note_ready(self, version: Version) -> None:
        self._no_show_connections.pop(version, None)

    def would_admit(self, version: Version) -> bool:
        return self._is_open_to(version) and not self.seats_refusal(version)

    def why_left_out(self, version: Version) -> str:
        """Say why a version that plays this game is not entered. Empty if there is no reason."""
        refusal = self._is_open_to(version) and self.seats_refusal(version)
        return f"Not entered in tournament {self.id}: {refusal}" if refusal else ""

    def seats_refusal(self, version: Version) -> str:
        return version.seats_refusal(self.game.title, self.traits.seats)

    def versions_of(self, agent: str) -> list[Version]:
        return [version for version in self.field if version.agent == agent]

    def warn_if_unexpected(self, version: Version) -> None:
        expected = [v for v in self.versions_of(version.agent) if not v.is_local]
        if expected and version not in expected and not self.settings.open:
            log.warning("%s connected, but tournament %d plays %s.", version, self.id, expected[0])

    def enter(self, version: Version, is_reference: bool, played: Iterable[Fixture]) -> None:
        if is_reference:
            self.references.add(version)
        started = [fixture for fixture in self.in_play if version in fixture.seated]
        self._schedule.enter(version, {*played, *started}, is_reference=is_reference)
        self.field.add(version)

    def retire(self, version: Version) -> None:
        self.field.remove(version)
        self._schedule.retire(version)

    def play_only(self, fixture: Fixture) -> None:
        assert isinstance(self._schedule, RoundRobin)
        self.closed = True
        self._schedule.clear()
        self._schedule.put_back(fixture)

    def has_waited_enough(self, last_seen: Instant | None) -> bool:
        """True if an agent has been absent too long. None means that it was never seen here."""
        if last_seen is None and not self.is_new and not self.settings.open:
            return False  # The agent may not know that the tournament has resumed.
        since = max(self.running_since, last_seen or self.running_since)
        return self.clock.now() - since > self.settings.startup_time

    def start_next(
        self, free: Set[Version], idle: Set[Version], absent: Set[Version]
    ) -> Fixture | None:
        fixture = self._schedule.take(free, idle, absent) if self.state is State.RUNNING else None
        if fixture:
            self.in_play.add(fixture)
        return fixture

    def take_chosen(self) -> list[ChosenGroup]:
        return self._schedule.take_chosen()

    def seconds_run(self) -> float:
        """How long the tournament has been running, under any referee. Pauses do not count."""
        since = self.clock.now() - self.running_since if self.state is State.RUNNING else 0
        return self._seconds_before + since

    def restart_timing(self) -> None:
        """Call this before a pause begins or ends."""
        self._seconds_before, self.running_since = self.seconds_run(), self.clock.now()

    def note_stored(self, attempt: Attempt) -> None:
        """Count a stored attempt. The fixture of a void one is scheduled again."""
        self.in_play.remove(attempt.fixture)
        self.last_attempt = attempt
        if isinstance(attempt.ending, Void):
            self._note_void(attempt, attempt.ending)
        else:
            self._note_outcome(attempt, attempt.ending)

    def is_idle(self, is_present: Callable[[Version], bool]) -> bool:
        """True if no match is in play, and none can start among the agents that are present."""
        return not self.in_play and not self._schedule.can_play(set(filter(is_present, self.field)))

    def absent_versions(self, is_present: Callable[[Version], bool]) -> set[Version]:
        """The versions that have matches to play, and are not connected."""
        absent = {version for version in self.field if not is_present(version)}
        return absent & self._schedule.versions_due() if absent else absent

    def is_complete(self, last_seen: Callable[[Version], Instant | None]) -> bool:
        if self.state is not State.RUNNING or self.in_play:
            return False
        if self.settings.open:
            return self.closed and self.is_idle(lambda v: not self.has_waited_enough(last_seen(v)))
        return not self._schedule.can_play(self.field)

    def _is_open_to(self, version: Version) -> bool:
        return self.takes_latecomers and version not in self.field and version.plays(self.game.name)

    def _is_marking_reference(self, version: Version) -> bool:
        """True for a reference that others are marked against, unlike a comparison's baseline."""
        return version in self.references and not self.comparison

    def _note_outcome(self, attempt: Attempt, outcome: Outcome) -> None:
        fixture = attempt.fixture
        if outcome.at_fault and not self.is_trial:
            log.info("Match %d, %s: %s. %s", attempt.id, fixture, outcome.reason, outcome.detail)
        digest = 0
        if self.comparison:
            digest = fingerprint(self.settings.game, fixture, outcome, attempt.moves)
        self._schedule.note_result(StoredResult(fixture, outcome, digest))

    def _note_void(self, attempt: Attempt, void: Void) -> None:
        fixture = attempt.fixture
        if isinstance(void, RulesFault):
            self.rules_fault = self.rules_fault or void.cause
        self._void_counts[fixture] += void.may_recur
        if void.may_recur and not isinstance(void, RulesFault):
            count = f"{self._void_counts[fixture]} of {MAX_ATTEMPTS}"
            place = f"{fixture} in round {fixture.round}"
            log.warning("Attempt %s at %s was void. %s", count, place, void.cause)
        else:
            log.info("Attempt %d was void. %s", attempt.id, void.cause)
        if not self.field.issuperset(fixture.seated):
            return
        if self._void_counts[fixture] < MAX_ATTEMPTS:
            self._schedule.put_back(fixture)
            return
        self.given_up += 1
        self._schedule.give_up(fixture)


def _seconds_already_run(saved: SavedTournament) -> float:
    if saved.state is State.FINISHED and saved.settings.time_budget:
        return saved.settings.time_budget
    return saved.progress.chosen[-1].seconds if saved.progress.chosen else 0.0
