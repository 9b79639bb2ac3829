"""Extends a thinking agent's deadline by the time that it waited for a CPU."""

import asyncio
import contextlib
import math
from collections.abc import Callable, Sequence

from plyground_games import Mover
from plyground_games.clock import Instant
from plyground_games.match import Match
from plyground_games.match_rules import Prompt
from plyground_server.launch.machine import MachineFault, Process
from plyground_server.launch.process_trees import CpuTimes
from plyground_server.referee.clock import RefereeClock, Throttle
from plyground_server.referee.session import AgentSession
from plyground_server.tasks import Tasks

_MAX_UNSEEN_WAIT_SECONDS = 0.25  # Added for waits that the readings miss.
_MAX_WAIT_WITHOUT_CPU_SECONDS = 0.5  # Allowed in a turn that uses no CPU.
_MAX_WAIT_PER_CPU_SECOND = 50  # Allowed for each second that the busiest thread runs.
_READING_SHARE = 0.03
_UNREAD_SHARE = 0.005  # A turn costs no reading until it has used this share of its time.


def uncharged_seconds(times: CpuTimes, elapsed: float) -> float:
    """Return how much of a turn's elapsed time the agent is not charged for."""
    # A reading misses a wait that is still going on, and that of a thread that has ended.
    waiting = times.waiting_seconds + min(2 * times.waiting_seconds, _MAX_UNSEEN_WAIT_SECONDS)
    # The agent pays at least for its CPU time, so competing with itself gains it nothing.
    not_computing = elapsed - max(0.0, times.cpu_seconds)
    # Threads that do little but wake and wait cannot stop the clock, however many they are.
    plausible = _MAX_WAIT_WITHOUT_CPU_SECONDS + _MAX_WAIT_PER_CPU_SECOND * times.busiest_seconds
    return max(0.0, min(waiting, not_computing, plausible))


class CpuWaits:
    """Tracks the waits in one match. They can be read only for a launched agent with one slot."""

    def __init__(
        self,
        match: Match[Instant],
        sessions: Sequence[AgentSession],
        clock: RefereeClock,
        tasks: Tasks,
    ) -> None:
        self._match = match
        self._sessions = sessions
        self._clock = clock
        self._tasks = tasks
        self._throttles = [Throttle(clock, _READING_SHARE) for _ in sessions]
        # For each seat: the number of the last turn that was read, and that turn's first reading.
        self._first_readings = [(0, CpuTimes())] * len(sessions)
        self._one_remote_reading = asyncio.Lock()

    def poll(self) -> None:
        """Call this often, because a thread's waits cannot be read once it has ended."""
        for seat, prompt in self._match.prompts.items():
            if self._is_too_early(seat):
                continue
            is_new = prompt.number != self._first_readings[seat][0]
            if is_new or not self._throttles[seat].seconds_left:
                self._read_locally(prompt)

    def next_check_at(self, seat: Mover) -> Instant:
        """Return when to check the deadline of a seat that the match is waiting for.

        A check takes a reading, which stops the clock and may extend the deadline once more.
        """
        pause = self._throttles[seat].seconds_left if self._match.has_begun else 0
        return max(self._match.deadlines[seat], self._clock.now() + pause)

    def update_deadline(self, prompt: Prompt, then: Callable[[], None]) -> None:
        """Take a reading, and call `then`: at once, or on Ray once the agent's node answers."""
        process = self._process_for(prompt)
        if process and process.is_remote:
            self._tasks.start(self._read_remotely(prompt, process, then))
        else:
            self._read_locally(prompt)
            then()

    def _is_too_early(self, seat: Mover) -> bool:
        """Whether the turn has barely begun. On a match clock, even such waits would add up."""
        clock, elapsed = self._match.clocks[seat], self._clock.now() - self._match.asked_at
        return clock.remaining == math.inf and elapsed < _UNREAD_SHARE * clock.per_move

    def _process_for(self, prompt: Prompt) -> Process | None:
        session = self._sessions[prompt.seat]
        return session.process if session.slots == 1 else None

    def _read_locally(self, prompt: Prompt) -> None:
        process = self._process_for(prompt)
        if not process or process.is_remote:
            return
        with self._throttles[prompt.seat].measuring():
            times = process.cpu_times()
        if self._first_readings[prompt.seat][0] != prompt.number:
            self._first_readings[prompt.seat] = (prompt.number, times)
        self._extend(prompt, times.since(self._first_readings[prompt.seat][1]))

    async def _read_remotely(
        self, prompt: Prompt, process: Process, then: Callable[[], None]
    ) -> None:
        async with self._one_remote_reading:
            with contextlib.suppress(MachineFault):  # A forfeit on a lost node is voided anyway.
                times = await process.recent_cpu_times(self._clock.now() - self._match.asked_at)
                self._extend(prompt, times)
            then()

    def _extend(self, prompt: Prompt, times: CpuTimes) -> None:
        if self._match.prompts.get(prompt.seat) is prompt:
            elapsed = self._clock.now() - self._match.asked_at
            self._match.extend_turn(prompt.seat, uncharged_seconds(times, elapsed))
