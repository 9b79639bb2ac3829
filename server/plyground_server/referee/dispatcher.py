"""Starts matches as agents become free, and tracks each one until it is stored."""

import asyncio
import itertools
from collections import OrderedDict, deque
from collections.abc import Callable

from plyground_games.outcomes import Reason, Void
from plyground_server.identity import Version
from plyground_server.limits import LARGEST_ID
from plyground_server.records import Attempt, Fixture, MatchSnapshot, ScheduleKind
from plyground_server.referee.cores import Cores
from plyground_server.referee.recorder import Recorder
from plyground_server.referee.registry import SessionRegistry
from plyground_server.referee.rules_processes import RulesProcesses
from plyground_server.referee.running_match import RunningMatch
from plyground_server.referee.session import AgentSession, SessionState
from plyground_server.referee.tournament import Tournament
from plyground_server.settings import Capacity
from plyground_server.store.threads import Store
from plyground_server.tasks import Tasks

_DEFAULT_CONCURRENCY = 1024
_USUAL_LENGTH_RATIO = 2  # A match is overdue once it has lasted this many times the last one.


class Dispatcher:
    def __init__(
        self,
        store: Store,
        tasks: Tasks,
        sessions: SessionRegistry,
        capacity: Capacity,
        last_id: int,
        wake: Callable[[], None],
    ) -> None:
        self.matches: dict[int, RunningMatch] = {}
        self.listeners: list[Callable[[Attempt], None]] = []  # Called with each stored attempt.
        self.trials: list[Tournament] = []
        self.cores = Cores(capacity)
        self.rules = RulesProcesses(tasks)
        self.recorder = Recorder(store, tasks, self.matches, self._remove)
        self._max_matches = capacity.concurrency or _DEFAULT_CONCURRENCY
        self._launched_matches: set[RunningMatch] = set()  # Each has a launched agent.
        self._polled_matches: set[RunningMatch] = set()  # Their CPU waits can be read locally.
        self._is_on_ray = bool(capacity.ray)
        self._sessions = sessions
        self._wake = wake
        self._ids = itertools.count(last_id + 1)
        self._trial_ids = itertools.count(LARGEST_ID, -1)  # So that stored ids have no gaps.
        self._tasks = tasks
        self._has_removed = asyncio.Event()

    def start_matches(self, tournaments: OrderedDict[int, Tournament]) -> None:
        """Start every match that can be played now, taking the tournaments in rotation.

        Trials come first, and then challenges.
        """
        challenges_first = sorted(tournaments.values(), key=lambda each: not each.challenger)
        waiting = [*self.trials, *challenges_first] if self._has_room else []
        queue = deque((each, self._free_versions(each)) for each in waiting)
        absent = {each: self._absent_versions(each) for each in waiting}
        while queue and self._has_room:
            tournament, free = queue.popleft()
            idle = self._sessions.launcher.idle_versions()
            avoided = self._with_full_teams(tournament, absent[tournament])
            if fixture := tournament.start_next(free, idle, avoided):
                match = self._start(tournament, fixture)
                if not tournament.is_trial:
                    tournaments.move_to_end(tournament.id)
                queue.append((tournament, free))
                self._remove_busy_versions(queue, match)
        for tournament in tournaments.values():
            self.recorder.record_groups(tournament.id, tournament.take_chosen())

    def live_matches(self, limit: int) -> list[MatchSnapshot]:
        """Return the oldest matches in play, without their moves."""
        shown = (match for match in self.matches.values() if not match.tournament.is_trial)
        return [match.snapshot(with_moves=False) for match in itertools.islice(shown, limit)]

    def live_match(self, match_id: int) -> MatchSnapshot | None:
        match = self.matches.get(match_id)
        return match.snapshot(with_moves=True) if match and not match.tournament.is_trial else None

    def poll_cpu_waits(self) -> None:
        for match in self._polled_matches:
            match.cpu_waits.poll()

    async def void_matches(self, cause: str, tournament: Tournament | None = None) -> None:
        """Void one tournament's matches, or all matches, and wait until they are stored."""
        void = Void(cause, may_recur=False)
        matches = [m for m in self.matches.values() if tournament in (None, m.tournament)]
        for match in matches:
            match.abandon(void)
            self.recorder.void_if_unconfirmed(match, void)
        for match in matches:
            await self.wait_until_stored(match.id)

    async def wait_until_stored(self, match_id: int) -> None:
        """Return at once, unless the match has ended and is not yet fully stored."""
        while match_id in self.matches and self.matches[match_id].has_ended:
            self._has_removed.clear()
            await self._has_removed.wait()

    @property
    def _has_room(self) -> bool:
        return len(self.matches) < self._max_matches

    def _free_versions(self, tournament: Tournament) -> set[Version]:
        candidates = tournament.field - self._sessions.full_versions
        return {version for version in candidates if self._can_play(tournament, version)}

    def _absent_versions(self, tournament: Tournament) -> set[Version]:
        """Those that an open ladder must not choose. A fixed field's absent agents forfeit."""
        if not (tournament.settings.open and tournament.settings.schedule is ScheduleKind.LADDER):
            return set()
        return set(itertools.filterfalse(self._sessions.is_present, tournament.field))

    def _with_full_teams(self, tournament: Tournament, absent: set[Version]) -> set[Version]:
        """Add the teams that use their whole share, and whose matches are not about to end.

        A ladder must not make an agent wait long for such a team. But if none ever waited, two
        teams whose matches end in turn would never meet.
        """
        full = self.cores.full_teams()
        if not full:
            return absent
        usual_seconds = _USUAL_LENGTH_RATIO * tournament.last_match_seconds
        for match in self._launched_matches:
            if match.tournament is tournament and match.since_start.elapsed < usual_seconds:
                full -= {version.agent for version in match.fixture.seated}
        return absent | {version for version in tournament.field if version.agent in full}

    def _remove_busy_versions(
        self, queue: deque[tuple[Tournament, set[Version]]], started: RunningMatch
    ) -> None:
        """Starting a launched agent may leave no room for the others, as they share a machine."""
        has_launched = started in self._launched_matches
        for tournament, free in queue:
            affected = free if has_launched else free & {s.version for s in started.sessions}
            free -= {version for version in affected if not self._can_play(tournament, version)}

    def _can_play(self, tournament: Tournament, version: Version) -> bool:
        if version.is_local and not self.cores.has_room(tournament, version):
            return False
        seats = tournament.traits.seats
        copies = seats - 1 if version in tournament.references else 1
        if self._sessions.is_free(version, seats, copies):
            return True
        # A fixed field cannot wait for ever, so an absent agent's match starts, and it forfeits.
        last_seen = self._sessions.last_seen(version)
        return not tournament.settings.open and tournament.has_waited_enough(last_seen)

    def _start(self, tournament: Tournament, fixture: Fixture) -> RunningMatch:
        sessions: list[AgentSession] = []
        for version in fixture.seated:
            config = tournament.process_config(version)
            sessions.append(self._sessions.claim(version, config, sessions))
        id = next(self._trial_ids if tournament.is_trial else self._ids)
        on_end = self.recorder.record
        match = RunningMatch(id, tournament, fixture, sessions, self._tasks, self.rules, on_end)
        self.matches[id] = match
        if any(session.is_launched for session in sessions):
            self._launched_matches.add(match)
            self.cores.take(tournament, fixture)
        for session in sessions:
            if session.is_launched:
                if session.slots == 1 and not self._is_on_ray:
                    self._polled_matches.add(match)
            elif session.state is SessionState.CLOSED:
                match.forfeit(session, Reason.NO_SHOW, "was not connected")
        self._sessions.launcher.trim()
        return match

    def _remove(self, attempt: Attempt) -> None:
        match = self.matches.pop(attempt.id)
        if match in self._launched_matches:
            self._launched_matches.remove(match)
            self.cores.release(match.tournament, match.fixture)
        self._polled_matches.discard(match)
        match.tournament.last_match_seconds = match.since_start.elapsed
        match.tournament.note_stored(attempt)
        for session in match.sessions:
            self._sessions.release(session, match.id)
        if not match.tournament.is_trial:
            for listener in self.listeners:
                listener(attempt)
        elif not match.tournament.matches_left:
            match.tournament.ended.set()
        self._wake()
        self._has_removed.set()
