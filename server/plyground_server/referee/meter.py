"""Measures the CPU, memory and real time that seats use in one match."""

from collections.abc import Collection, Sequence

from plyground_games import Mover
from plyground_server.launch.process_trees import Usage
from plyground_server.records import SeatRecord
from plyground_server.referee.clock import Stopwatch
from plyground_server.referee.session import AgentSession, LaunchedSession


class Meter:
    """Measures nothing for an agent that connected by itself."""

    def __init__(self, session: AgentSession) -> None:
        self.cpu_seconds: float | None = None
        self.turn_seconds = 0.0
        self.traceback = ""
        self._session = session if isinstance(session, LaunchedSession) else None
        self.has_own_process = session.slots == 1
        self._cpu_at_start: float | None = None
        self._start_cpu_seconds = 0.0
        self._peak_memory: int | None = None

    def start(self) -> None:
        """CPU is charged from when the agent is told of the match, which is after its imports."""
        if self._cpu_at_start is None and (usage := self._measure()):
            self._cpu_at_start = usage.cpu_seconds

    def note_ready(self) -> None:
        if self._session and self._session.has_process_per_match and self._session.process:
            self._session.process.find_children()
        if usage := self._measure():
            self.charge(usage)
            self._start_cpu_seconds = self.cpu_seconds or 0.0

    def charge(self, usage: Usage) -> None:
        self._peak_memory = max(self._peak_memory or 0, usage.memory) or None
        if self._cpu_at_start is not None:
            self.cpu_seconds = round(usage.cpu_seconds - self._cpu_at_start, 3)

    def finish(self) -> SeatRecord:
        if self._session and (usage := self._measure() or self._session.usage):
            self.charge(usage)
            self._session.note_final_usage(usage)
        return SeatRecord(
            self.cpu_seconds,
            self._peak_memory,
            traceback=self.traceback,
            start_cpu_seconds=self._start_cpu_seconds,
            turn_seconds=self.turn_seconds,
        )

    def _measure(self) -> Usage | None:
        """Matches that share a process cannot be told apart, so they rely on periodic samples."""
        return self._session.measure() if self._session and self.has_own_process else None


class TurnTimes:
    """Adds up the real time of each seat's turns, which its CPU time is compared with."""

    def __init__(self, meters: Sequence[Meter], stopwatch: Stopwatch) -> None:
        self.is_needed = any(meter.has_own_process for meter in meters)
        self._meters, self._stopwatch = meters, stopwatch
        self._thinking: Sequence[Mover] = ()
        self._turn_began = 0.0

    def update(self, thinking: Collection[Mover], *, is_new_turn: bool) -> None:
        now = self._stopwatch.elapsed
        for seat in self._thinking:
            if is_new_turn or seat not in thinking:
                self._meters[seat].turn_seconds += now - self._turn_began
        self._thinking = list(thinking)
        if is_new_turn:
            self._turn_began = now
