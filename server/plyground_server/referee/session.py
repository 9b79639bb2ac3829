"""One process of an agent, as the referee sees it. Only this module changes a session's state.

CONNECTING ──▶ CONNECTED ◀──▶ RECONNECTING        any state ──▶ CLOSED
"""

import asyncio
import enum
import functools
import logging
import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from plyground_common.errors import Dropped, Refusal
from plyground_games import Game
from plyground_games.clock import Instant
from plyground_games.match_rules import Wants
from plyground_games.outcomes import Reason, SearchReport, Void
from plyground_server.identity import Program, Version
from plyground_server.launch.machine import Process
from plyground_server.launch.process_trees import Unmeasurable, Usage
from plyground_server.referee.clock import Countdown, RefereeClock, Stopwatch, Throttle, Timer
from plyground_server.referee.events import Connection, Event, Welcome

log = logging.getLogger(__name__)

GRACE_SECONDS = 10.0  # For a process to return to its matches after its stream is lost.
_MAX_IDLE_SECONDS = 20  # An idle process holds memory, and on a cluster a CPU.
_MAX_IDLE_CPU_SECONDS = 2.0  # Between two matches. A process that uses more slows other matches.
_SAMPLING_SHARE = 0.04


class SessionState(enum.Enum):
    CONNECTING = enum.auto()  # The process has not opened a stream yet.
    CONNECTED = enum.auto()
    RECONNECTING = enum.auto()  # The stream is lost, and the grace period is running.
    CLOSED = enum.auto()


class SessionMatch(Protocol):
    """What can be done to a match through one of its sessions. `RunningMatch` implements it."""

    def announce(self, session: "AgentSession") -> None: ...
    def ready(self, session: "AgentSession", wants_movers: bool = False) -> None: ...
    def reply(
        self,
        session: "AgentSession",
        number: int,
        move: str,
        report: SearchReport | None,
        arrived: Instant,
    ) -> None: ...
    def forfeit(
        self, session: "AgentSession", reason: Reason, what_it_did: str, traceback: str = ""
    ) -> None: ...
    def forfeit_for_memory(self, session: "AgentSession") -> None: ...
    def enforce_limits(self, session: "AgentSession", usage: Usage) -> None: ...
    def note_disconnection(self, session: "AgentSession") -> None: ...
    def abandon(self, void: Void) -> None: ...


class AgentSession:
    """The session of an agent that connects by itself. It can outlive a stream."""

    is_launched = False
    has_process_per_match = False
    process: Process | None = None

    def __init__(
        self, version: Version, clock: RefereeClock, slots: int = 1, process_id: str = ""
    ) -> None:
        self.version = version
        self.slots = slots
        self.process_id = process_id
        self.state = SessionState.CONNECTING
        self.connection: Connection | None = None  # Set only while CONNECTED.
        self.wants = Wants()  # As the Hello of its latest stream says.
        self.matches: dict[int, SessionMatch] = {}
        self.violation: Reason | None = None  # A broken limit. The session gets no new match.
        # The time left for a turn that was still unanswered when its match ended.
        self.abandoned_turn = Countdown(clock)
        self._clock = clock
        self._grace_timer: Timer | None = None

    @property
    def is_free(self) -> bool:
        """True if the session can take another match."""
        is_reconnecting = self.state is SessionState.RECONNECTING
        return len(self.matches) < self.slots and not is_reconnecting and not self.violation

    @property
    def is_responsive(self) -> bool:
        """True if the agent is connected, and is not known to be stuck or thinking."""
        is_busy = self.violation or self.abandoned_turn.seconds_left
        return self.state is SessionState.CONNECTED and not is_busy

    @property
    def is_idle(self) -> bool:
        return self.is_responsive and not self.matches

    def connect(self, connection: Connection, welcome: Welcome) -> None:
        """Take a new stream, and announce the session's matches on it."""
        if self.state is SessionState.CLOSED:
            raise Dropped("The referee has no more use for this process.")
        self.end_stream(Dropped("A newer stream of this process has taken over."))
        self._enter(SessionState.CONNECTED, connection)
        connection.send(welcome)
        for match in self.matches.values():
            match.announce(self)

    def disconnect(self, connection: Connection, give_up: Callable[[], None]) -> None:
        """Note that a stream has ended. Unless another comes in time, `give_up` is called."""
        if connection is not self.connection:
            return  # A newer stream has taken over, or the session is closed.
        self._enter(SessionState.RECONNECTING)
        may_return = self.matches and (self.process_id or self.is_launched)
        grace = GRACE_SECONDS if may_return else 0
        self._grace_timer = Timer(self._clock, self._clock.now() + grace, give_up)
        for match in self.matches.values():
            match.note_disconnection(self)

    def close(self) -> None:
        self.end_stream()
        self._enter(SessionState.CLOSED)

    def end_stream(self, refusal: Refusal | None = None) -> None:
        if self.connection:
            self.connection.close(refusal)

    def send(self, event: Event) -> None:
        """Without a stream the event is dropped, since a new stream is told everything again."""
        if self.connection:
            self.connection.send(event)

    def join(self, match_id: int, match: SessionMatch) -> None:
        self.matches[match_id] = match

    def leave(self, match_id: int) -> None:
        """Drop the match, and clear any violation, since a remote agent cannot be restarted."""
        del self.matches[match_id]
        self.violation = None

    def note_violation(self, reason: Reason) -> None:
        self.violation = reason

    def forfeit_matches(self, reason: Reason, what_it_did: str, traceback: str = "") -> None:
        for match in self.matches.values():
            match.forfeit(self, reason, what_it_did, traceback)

    def abandon_matches(self, void: Void) -> None:
        for match in self.matches.values():
            match.abandon(void)

    def _enter(self, state: SessionState, connection: Connection | None = None) -> None:
        if self._grace_timer:
            self._grace_timer.cancel()
        self.state, self.connection, self._grace_timer = state, connection, None


class ProcessConfig(NamedTuple):
    """What a process is started with. A match that needs other values needs another process."""

    memory: float = math.inf
    has_cpu_limit: bool = False
    game: Game[Any] | None = None  # The process loads these rules before its first match.


class LaunchedSession(AgentSession):
    """The session of a process that the referee starts, and so can measure and kill."""

    is_launched = True

    def __init__(
        self,
        version: Version,
        clock: RefereeClock,
        slots: int,
        program: Program,
        config: ProcessConfig,
    ) -> None:
        self.has_process_per_match = program.needs_fresh_process(slots)
        super().__init__(version, clock, 1 if self.has_process_per_match else slots)
        self.program = program
        self.config = config
        self.has_runner = program.kind != "cmd"  # The SDK's runner starts any match's own process.
        self.match_process_exited = asyncio.Event()
        self.usage: Usage | None = None  # As last measured.
        self._sampling = Throttle(clock, _SAMPLING_SHARE)
        self._since_last_match = Stopwatch(clock)
        self._cpu_at_last_match = 0.0

    def attach_process(self, process: Process) -> None:
        self.process = process

    def close(self) -> None:
        super().close()
        self.match_process_exited.set()

    def join(self, match_id: int, match: SessionMatch) -> None:
        super().join(match_id, match)
        self.match_process_exited.clear()

    def leave(self, match_id: int) -> None:
        """Drop the match, but keep any violation, so that the next match gets a new process."""
        del self.matches[match_id]
        self._since_last_match = Stopwatch(self._clock)

    def measure(self) -> Usage | None:
        if self.process:
            try:
                self.usage = self.process.measure(self.config.memory)
            except Unmeasurable:
                _warn_unmeasurable(self.version.agent)
                return None
        return self.usage

    def note_final_usage(self, usage: Usage) -> None:
        self._cpu_at_last_match = usage.cpu_seconds

    def enforce_limits(self) -> None:
        """If a sample is due, take it, and kill a process that is over a match's limits."""
        if self.violation or not self.process or self._sampling.seconds_left:
            return
        with self._sampling.measuring():
            if usage := self.measure():
                for match in self.matches.values():
                    match.enforce_limits(self, usage)
            if self.violation:
                self.process.kill()

    def should_stop_while_idle(self) -> bool:
        """True if the process has gone too long without a match, or uses too much without one."""
        if self._since_last_match.elapsed > _MAX_IDLE_SECONDS:
            return True
        if usage := self.measure():
            if usage.cpu_seconds - self._cpu_at_last_match > _MAX_IDLE_CPU_SECONDS:
                self.violation = Reason.TIMEOUT
            elif usage.memory > self.config.memory:
                self.violation = Reason.MEMORY
        return self.violation is not None


@functools.cache
def _warn_unmeasurable(agent: str) -> None:
    log.warning("This system will not measure %s, so its CPU and memory are not limited.", agent)
