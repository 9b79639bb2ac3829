"""The agents' open sessions, and which of them can take a match."""

import contextlib
import logging
from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial

from plyground_common.errors import Dropped, Refusal
from plyground_games.clock import Instant
from plyground_games.outcomes import Reason, Void
from plyground_server.identity import Version
from plyground_server.launch.machine import Machine
from plyground_server.referee.clock import RefereeClock
from plyground_server.referee.events import Connection, Welcome
from plyground_server.referee.launcher import Launcher
from plyground_server.referee.programs import Programs
from plyground_server.referee.session import (
    AgentSession,
    LaunchedSession,
    ProcessConfig,
    SessionState,
)
from plyground_server.settings import Capacity
from plyground_server.tasks import Tasks

log = logging.getLogger(__name__)

_NOT_READY = "The agent did not say ready in time. A program that prints lines must flush each."


class SessionRegistry:
    def __init__(
        self,
        programs: Programs,
        tasks: Tasks,
        clock: RefereeClock,
        machine: Machine,
        capacity: Capacity,
    ) -> None:
        self.launcher = Launcher(
            programs, tasks, machine, capacity.most_processes, on_stopped=self._remove
        )
        self.full_versions: set[Version] = set()  # A cache: connected, but with no free slot.
        self._clock = clock
        self._programs = programs
        self._sessions: dict[Version, list[AgentSession]] = {}
        self._admitting: Counter[str] = Counter()
        self._left_at: dict[Version, Instant] = {}

    def is_present(self, version: Version) -> bool:
        return version.is_local or version in self._sessions

    def remote_versions(self) -> list[Version]:
        """Return the versions that connected by themselves, the latest first."""
        latest_first = reversed(self._sessions.items())
        return [version for version, sessions in latest_first if not sessions[0].is_launched]

    def last_seen(self, version: Version) -> Instant | None:
        """Return when a version was last present: now if it still is, None if it never was."""
        is_present = self.is_present(version) or self._admitting[version.agent]
        return self._clock.now() if is_present else self._left_at.get(version)

    @contextlib.contextmanager
    def admitting(self, agent: str) -> Iterator[None]:
        """Count an agent as present while the referee keeps it waiting for admission."""
        self._admitting[agent] += 1
        try:
            yield
        finally:
            self._admitting[agent] -= 1

    def count_streams(self) -> int:
        return sum(session.state is SessionState.CONNECTED for session in self._all())

    def is_free(self, version: Version, seats: int = 2, copies: int = 1) -> bool:
        """True if a version can now fill `copies` of the seats of another match."""
        sessions = self._sessions.get(version, ())
        if version.is_local:
            spare = sum(session.is_free and bool(session.matches) for session in sessions)
            return spare >= copies or self.launcher.has_room_for(seats)
        is_free = any(session.is_free for session in sessions)
        if sessions and not is_free:
            self.full_versions.add(version)
        return is_free

    def claim(
        self, version: Version, config: ProcessConfig, seated: Collection[AgentSession]
    ) -> AgentSession:
        """Return a session with a free slot, other than those that are `seated` in the match.

        For an absent remote version, it is a closed one.
        """
        free = [s for s in self._sessions.get(version, ()) if s.is_free and s not in seated]
        if version.is_local:
            return self._claim_launched(version, config, free)
        if free:
            return min(free, key=lambda session: len(session.matches))
        absent = AgentSession(version, self._clock)
        absent.close()
        return absent

    def release(self, session: AgentSession, match_id: int) -> None:
        """Free the slot of a match that has been stored."""
        was_no_show = session.violation is Reason.NO_SHOW
        session.leave(match_id)
        self.full_versions.discard(session.version)
        if isinstance(session, LaunchedSession):
            # If the process may be stuck or still thinking, the next match gets a new one.
            still_runs = session.has_process_per_match and not session.match_process_exited.is_set()
            if still_runs or not (session.matches or session.is_responsive):
                self.launcher.stop(session)
            return
        if was_no_show and session.connection:
            session.end_stream(Dropped(_NOT_READY))
            self.disconnect(session, session.connection)
        if session.state is SessionState.RECONNECTING and not session.matches:
            self._remove(session)

    def remote_session(self, version: Version, slots: int, process_id: str) -> AgentSession:
        """Return the session for a remote agent's new stream: its process's, or a new one."""
        for session in self._sessions.get(version, ()):
            if process_id and session.process_id == process_id:
                return session
        log.info("%s connected.", version)
        session = AgentSession(version, self._clock, slots, process_id)
        self._sessions.setdefault(version, []).append(session)
        return session

    def connect(self, session: AgentSession, connection: Connection, welcome: Welcome) -> None:
        session.connect(connection, welcome)
        self.full_versions.discard(session.version)

    def disconnect(self, session: AgentSession, connection: Connection) -> None:
        session.disconnect(connection, give_up=partial(self._give_up, session))

    def expel(self, agent: str, refusal: Refusal) -> None:
        """End an agent's streams, and void its matches."""
        for session in self._all():
            if session.version.agent == agent:
                session.abandon_matches(Void(f"{agent}: {refusal}", may_recur=False))
                session.end_stream(refusal)
                self._stop(session)

    def drop_streams(self, agent: str) -> None:
        """Have an agent connect again, and so be admitted again. Its matches go on."""
        for session in self._all():
            if session.version.agent == agent and not session.is_launched:
                session.end_stream(Dropped("The agent's team has changed."))

    def forget(self, version: Version) -> None:
        """Stop the processes of a version that will never play again."""
        for session in list(self._sessions.get(version, ())):
            session.abandon_matches(Void("The trial was stopped.", may_recur=False))
            self._stop(session)
        self._left_at.pop(version, None)

    async def close(self) -> None:
        for session in self._all():
            if not session.is_launched:
                session.end_stream(Dropped("The referee is stopping."))
                self._remove(session)
        await self.launcher.close()

    def _all(self) -> list[AgentSession]:
        return [session for sessions in self._sessions.values() for session in sessions]

    def _claim_launched(
        self, version: Version, config: ProcessConfig, free: list[AgentSession]
    ) -> LaunchedSession:
        usable = []
        for session in free:
            assert isinstance(session, LaunchedSession)
            if session.config != config:
                continue
            process = session.process
            if not session.matches and process and process.fault(has_forfeited=True):
                self.launcher.stop(session)  # Its files are gone, which would spoil this match too.
            else:
                usable.append(session)
        if usable:
            busiest = max(usable, key=lambda session: len(session.matches))
            self.launcher.note_use(busiest)
            return busiest
        new = self._programs.new_session(version, self._clock, config)
        self._sessions.setdefault(version, []).append(new)
        self.launcher.start(new)
        return new

    def _give_up(self, session: AgentSession) -> None:
        session.forfeit_matches(Reason.DISCONNECTED, "lost its connection")
        self._stop(session)

    def _stop(self, session: AgentSession) -> None:
        if isinstance(session, LaunchedSession):
            self.launcher.stop(session)
        self._remove(session)

    def _remove(self, session: AgentSession) -> None:
        if session.state is SessionState.CLOSED:
            return
        session.close()
        version = session.version
        self._sessions[version].remove(session)
        self.full_versions.discard(version)
        if not self._sessions[version]:
            del self._sessions[version]
            self._left_at[version] = self._clock.now()
        if not session.is_launched:
            log.info("%s left.", version)
