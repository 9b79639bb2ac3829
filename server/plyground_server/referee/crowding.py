"""Extends a thinking agent's deadline by the time that it waited for a core."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Sequence

from plyground_games.match import Match, Prompt
from plyground_server.launch.machine import MachineFault, Process
from plyground_server.launch.process_trees import Pace
from plyground_server.referee.meter import Meter
from plyground_server.referee.pulse import Pulse
from plyground_server.tasks import Tasks

_UNSEEN_SECONDS = 0.25  # The most that is added for waits that the readings miss.
_WAKING_SECONDS = 0.5  # The most that is excused in a turn that uses no CPU.
_WORST_CROWDING = 50  # The most that is excused for each second that one thread runs.


def excusable_seconds(pace: Pace, elapsed: float) -> float:
    """How much of a turn's elapsed time an agent is not charged for."""
    cpu = max(0.0, pace.cpu_seconds)
    # A reading misses a wait that is still going on, and that of a thread that has ended.
    waiting = pace.waiting_seconds + min(2 * pace.waiting_seconds, _UNSEEN_SECONDS)
    # It pays at least for its CPU time, so crowding itself out gains it nothing.
    not_computing = elapsed - cpu
    # Threads that do little but wake and wait cannot stop the clock, however many they are.
    explained_by_cpu = _WAKING_SECONDS + _WORST_CROWDING * pace.busiest_seconds
    return max(0.0, min(waiting, not_computing, explained_by_cpu))


class Crowding:
    def __init__(self, match: Match, meters: Sequence[Meter], pulse: Pulse, tasks: Tasks) -> None:
        self._match = match
        self._meters = meters
        self._pulse = pulse
        self._tasks = tasks
        self._in_order = asyncio.Lock()

    def excuse_if_due(self) -> None:
        """Call this often: the wait of a thread that has ended can no longer be read."""
        prompt = self._match.prompt
        if prompt and self._meters[prompt.seat].is_look_due(prompt.number):
            self._excuse_here(prompt)

    def next_look(self) -> float:
        """The earliest moment to check an extended deadline.

        A check takes a reading, which stops the clock and may extend the deadline once more.
        """
        prompt = self._match.prompt
        return self._pulse.now() + (self._meters[prompt.seat].seconds_until_look if prompt else 0)

    def excuse_before(self, judge: Callable[[], None]) -> None:
        """Brings the deadline up to date, and then calls `judge`. On Ray, that takes a while."""
        prompt = self._match.prompt
        client = self._meters[prompt.seat].client if prompt else None
        if prompt and client and client.process and client.process.is_remote and client.slots == 1:
            self._tasks.start(self._excuse_on_a_node(prompt, client.process, judge))
            return
        if prompt:
            self._excuse_here(prompt)
        judge()

    def _excuse_here(self, prompt: Prompt) -> None:
        self._excuse(prompt, self._meters[prompt.seat].pace_in(prompt.number))

    def _excuse(self, prompt: Prompt, pace: Pace) -> None:
        self._match.extend_turn(excusable_seconds(pace, self._pulse.now() - prompt.asked_at))

    async def _excuse_on_a_node(
        self, prompt: Prompt, process: Process, judge: Callable[[], None]
    ) -> None:
        async with self._in_order:
            elapsed = self._pulse.now() - prompt.asked_at
            with contextlib.suppress(MachineFault):  # A forfeit on a lost node will not stand.
                pace = await process.pace_since(time.monotonic() - elapsed)
                if self._match.prompt is prompt:
                    self._excuse(prompt, pace)
            judge()
