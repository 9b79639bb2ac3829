"""Extends a thinking agent's deadline by the time that it waited for a core."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Sequence

from plyground_server.launch.machine import MachineFault, Process
from plyground_server.referee.match import Match, Prompt
from plyground_server.referee.meter import Meter, excusable_seconds
from plyground_server.referee.pulse import Pulse
from plyground_server.tasks import Tasks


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
        if prompt and self._meters[prompt.seat].pacing.is_due:
            self._excuse_here(prompt)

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
        meter = self._meters[prompt.seat]
        self._match.excuse(meter.waited_for_a_core(prompt.number, self._pulse.now()))

    async def _excuse_on_a_node(
        self, prompt: Prompt, process: Process, judge: Callable[[], None]
    ) -> None:
        async with self._in_order:
            elapsed = self._pulse.now() - prompt.asked_at
            with contextlib.suppress(MachineFault):  # A forfeit on a lost node will not stand.
                pace = await process.pace_since(time.monotonic() - elapsed)
                if self._match.prompt is prompt:
                    elapsed = self._pulse.now() - prompt.asked_at
                    self._match.excuse(excusable_seconds(pace, elapsed))
            judge()
