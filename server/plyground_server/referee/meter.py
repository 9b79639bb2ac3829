"""Charges a launched agent for the CPU and memory that it uses, and holds it to the limits."""

import functools
import logging
from dataclasses import dataclass, field

from plyground_games.outcomes import Reason
from plyground_server.launch.process_trees import Pace, Unmeasurable, Usage
from plyground_server.records import SeatRecord
from plyground_server.referee.client import Client
from plyground_server.referee.throttle import Throttle

log = logging.getLogger(__name__)

_CPU_SECONDS_AT_REST = 2.0  # Between two matches. Beyond it, the process slows other matches.
_PACING_SHARE = 0.03


@dataclass
class Meter:
    """One seat's account in one match."""

    client: Client
    cpu_at_start: float | None = None
    cpu_seconds: float | None = None
    start_cpu_seconds: float = 0.0
    peak_memory: int | None = None
    traceback: str = ""
    _pacing: Throttle = field(default_factory=lambda: Throttle(_PACING_SHARE))
    _first_look: tuple[int, Pace] | None = None

    def start(self) -> None:
        """CPU is charged from when the agent is told of the match, and so after its imports."""
        if self.cpu_at_start is None and (usage := self._measure_alone()):
            self.cpu_at_start = usage.cpu_seconds

    def note_ready(self) -> None:
        if self.client.is_afresh and self.client.process:
            self.client.process.look_around()
        if usage := self._measure_alone():
            self.charge(usage)
            self.start_cpu_seconds = self.cpu_seconds or 0.0

    def is_look_due(self, turn: int) -> bool:
        return self._pacing.is_due or not self._first_look or self._first_look[0] != turn

    @property
    def seconds_until_look(self) -> float:
        return self._pacing.seconds_until_due

    def pace_in(self, turn: int) -> Pace:
        """The agent's CPU time and waits for a core since the first reading in this turn."""
        process = self.client.process
        if not process or process.is_remote or self.client.slots > 1:
            return Pace()
        with self._pacing.working():
            pace = process.pace()
        if not self._first_look or self._first_look[0] != turn:
            self._first_look = (turn, pace)
        return pace.since(self._first_look[1])

    def charge(self, usage: Usage) -> None:
        self.peak_memory = max(self.peak_memory or 0, usage.memory) or None
        if self.cpu_at_start is not None:
            self.cpu_seconds = round(usage.cpu_seconds - self.cpu_at_start, 3)

    def close(self) -> SeatRecord:
        client = self.client
        if usage := self._measure_alone() or client.usage:
            self.charge(usage)
            client.cpu_at_last_end = usage.cpu_seconds
        return SeatRecord(
            self.cpu_seconds, self.peak_memory, "", self.traceback, self.start_cpu_seconds
        )

    def _measure_alone(self) -> Usage | None:
        """Matches that share a process cannot be told apart, and make do with the samples."""
        return _measure(self.client) if self.client.slots == 1 else None


def hold_to_limits(client: Client) -> None:
    if client.overran or not client.process or not (usage := _measure(client)):
        return
    for table in client.tables.values():
        meter, settings = table.meter_of(client), table.tournament.settings
        meter.charge(usage)
        if table.tournament.is_exempt(client.version):
            continue
        if usage.memory > settings.memory:
            client.overran = Reason.MEMORY
            table.forfeit_for_memory(client)
        elif settings.cpu_time and (meter.cpu_seconds or 0) > settings.cpu_time:
            client.overran = Reason.TIMEOUT
            table.forfeit(client, Reason.TIMEOUT, f"used over {settings.cpu_time:g} s of CPU")
    if client.overran:
        client.process.kill()


def is_greedy_at_rest(client: Client) -> bool:
    if usage := _measure(client):
        has_spun = usage.cpu_seconds - client.cpu_at_last_end > _CPU_SECONDS_AT_REST
        if has_spun or usage.memory > client.terms.memory:
            client.overran = Reason.TIMEOUT if has_spun else Reason.MEMORY
    return client.overran is not None


def _measure(client: Client) -> Usage | None:
    try:
        client.usage = client.process.measure(client.terms.memory) if client.process else None
    except Unmeasurable:
        _warn_once(client.version.agent)
        return None
    return client.usage


@functools.cache
def _warn_once(agent: str) -> None:
    log.warning("This system will not measure %s, so its CPU and memory are not limited.", agent)
