"""Charges a launched agent for the CPU and memory that it uses, and holds it to the limits."""

import functools
import logging
import operator
from dataclasses import dataclass

from plyground_server.launch.process_trees import Pace, Unmeasurable, Usage
from plyground_server.records import Reason, SeatRecord
from plyground_server.referee.client import Client

log = logging.getLogger(__name__)

_CPU_SECONDS_AT_REST = 2.0  # Between two matches. Beyond it, the process slows other matches.


@dataclass
class Meter:
    """One seat's account in one match."""

    client: Client
    cpu_when_ready: float | None = None
    cpu_seconds: float | None = None
    peak_memory: int | None = None
    traceback: str = ""
    _first_look: tuple[int, float, Pace] | None = None

    def start(self) -> None:
        """Start-up has a limit of its own, so CPU is charged from the agent's Ready."""
        if self.cpu_when_ready is None and (usage := self._measure_alone()):
            self.cpu_when_ready = usage.cpu_seconds

    def waited_for_a_core(self, turn: int, now: float) -> float:
        """Seconds of a turn, since the first time that this was asked about it.

        It pays at least for the CPU that it used, so crowding itself out gains it nothing.
        """
        if not self.client.process or self.client.slots > 1:
            return 0.0
        pace = self.client.process.pace()
        if not self._first_look or self._first_look[0] != turn:
            self._first_look = (turn, now, pace)
        _, since, before = self._first_look
        cpu, waiting = map(operator.sub, pace, before)
        return float(max(0.0, min(waiting, now - since - cpu)))

    def charge(self, usage: Usage) -> None:
        self.peak_memory = max(self.peak_memory or 0, usage.memory) or None
        if self.cpu_when_ready is not None:
            self.cpu_seconds = round(usage.cpu_seconds - self.cpu_when_ready, 3)

    def close(self) -> SeatRecord:
        client = self.client
        if usage := self._measure_alone() or client.usage:
            self.charge(usage)
            client.cpu_at_last_end = usage.cpu_seconds
        return SeatRecord(self.cpu_seconds, self.peak_memory, traceback=self.traceback)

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
