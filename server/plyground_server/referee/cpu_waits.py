"""Extends a thinking agent's deadline by the time that it waited for a CPU."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence

from plyground_games.clock import Instant
from plyground_games.match import Match, Prompt
from plyground_server.launch.machine import MachineFault, Process
from plyground_server.launch.process_trees import CpuTimes
from plyground_server.referee.clock import RefereeClock, Throttle
from plyground_server.referee.session import AgentSession
from plyground_server.tasks import Tasks

_MAX_UNSEEN_WAIT_SECONDS = 0.25  # Added for waits that the readings miss.
_MAX_WAIT_WITHOUT_CPU_SECONDS = 0.5  # Allowed in a turn that uses no CPU.
_MAX_WAIT_PER_CPU_SECOND = 50  # Allowed for each second that the busiest thread runs.
_READING_SHARE = 0.03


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
        self._turn_read = 0  # The number of the turn in which `_first_reading` was taken.
        self._first_reading = CpuTimes()
        self._one_remote_reading = asyncio.Lock()

    def poll(self) -> None:
        """Call this often, because a thread's waits cannot be read once it has ended."""
        prompt = self._match.prompt
        if not prompt:
            return
        if prompt.number != self._turn_read or not self._throttles[prompt.seat].seconds_left:
            self._read_locally(prompt)

    def next_reading_at(self) -> Instant:
        """Return the earliest moment at which to check an extended deadline.

        A check takes a reading, which stops the clock and may extend the deadline once more.
        """
        prompt = self._match.prompt
        return self._clock.now() + (self._throttles[prompt.seat].seconds_left if prompt else 0)

    def update_deadline(self, prompt: Prompt, then: Callable[[], None]) -> None:
        """Take a reading, and call `then`: at once, or on Ray once the agent's node answers."""
        process = self._process_for(prompt)
        if process and process.is_remote:
            self._tasks.start(self._read_remotely(prompt, process, then))
        else:
            self._read_locally(prompt)
            then()

    def _process_for(self, prompt: Prompt) -> Process | None:
        session = self._sessions[prompt.seat]
        return session.process if session.slots == 1 else None

    def _read_locally(self, prompt: Prompt) -> None:
        process = self._process_for(prompt)
        if not process or process.is_remote:
            return
        with self._throttles[prompt.seat].measuring():
            times = process.cpu_times()
        if self._turn_read != prompt.number:
            self._turn_read, self._first_reading = prompt.number, times
        self._extend(times.since(self._first_reading))

    async def _read_remotely(
        self, prompt: Prompt, process: Process, then: Callable[[], None]
    ) -> None:
        async with self._one_remote_reading:
            with contextlib.suppress(MachineFault):  # A forfeit on a lost node is voided anyway.
                times = await process.recent_cpu_times(self._clock.now() - self._match.asked_at)
                if self._match.prompt is prompt:
                    self._extend(times)
            then()

    def _extend(self, times: CpuTimes) -> None:
        self._match.extend_turn(uncharged_seconds(times, self._clock.now() - self._match.asked_at))
