"""Commits finished matches in batches, and notifies the agents afterwards.

A match is stored as void if an agent's machine is to blame for its outcome.
"""

import asyncio
import contextlib
from collections.abc import Callable, Sized
from dataclasses import replace

from sqlalchemy.orm import Session

from plyground_games.outcomes import Outcome, Void
from plyground_server.launch.machine import MachineFault
from plyground_server.records import Attempt, ChosenGroup
from plyground_server.referee.running_match import RunningMatch
from plyground_server.referee.session import AgentSession, LaunchedSession
from plyground_server.store import attempts, chosen
from plyground_server.store.threads import Store
from plyground_server.tasks import Tasks

_EXIT_WAIT_SECONDS = 5.0  # A runner gives `Agent.end` two seconds, and the process two to exit.
# A commit costs as much as several matches' rows. So a busy referee lets more of them gather.
_BUSY_MATCHES = 64
_GATHERING_SECONDS = 0.05


class Recorder:
    def __init__(
        self, store: Store, tasks: Tasks, in_play: Sized, on_stored: Callable[[Attempt], None]
    ) -> None:
        self._in_play = in_play
        self._store = store
        self._tasks = tasks
        self._on_stored = on_stored
        self._unconfirmed: dict[RunningMatch, tuple[Attempt, asyncio.Task[None]]] = {}
        self._queue: list[tuple[RunningMatch, Attempt]] = []
        self._groups: list[tuple[int, list[ChosenGroup]]] = []  # With their tournament's id.
        self._has_queued = asyncio.Event()

    def record(self, match: RunningMatch, ending: Outcome | Void) -> None:
        """Queue a match for the next commit, first fetching final usage from any remote machine."""
        ending = _void_for_known_fault(ending, match)
        attempt = match.attempt(ending)
        reports_late = any(s.process and s.process.reports_late for s in match.sessions)
        if reports_late and isinstance(ending, Outcome):
            confirming = self._tasks.start(self._confirm(match, attempt, ending))
            self._unconfirmed[match] = (attempt, confirming)
        else:
            self._enqueue(match, attempt)

    def record_groups(self, tournament_id: int, groups: list[ChosenGroup]) -> None:
        """Queue the groups that a schedule chose. They are stored no later than their matches."""
        if groups:
            self._groups.append((tournament_id, groups))
            self._has_queued.set()

    def void_if_unconfirmed(self, match: RunningMatch, void: Void) -> None:
        if match in self._unconfirmed:
            attempt, confirming = self._unconfirmed[match]
            confirming.cancel()
            self._enqueue(match, replace(attempt, ending=void))

    async def run(self) -> None:
        """Commit the queue, over and over. Matches that end during one commit share the next."""
        while True:
            await self._has_queued.wait()
            if len(self._in_play) - len(self._queue) >= _BUSY_MATCHES:
                await asyncio.sleep(_GATHERING_SECONDS)
            self._has_queued.clear()
            batch = [
                (match, attempt.with_output([_take_output(s) for s in match.sessions]))
                for match, attempt in self._queue
            ]
            self._queue.clear()
            groups, self._groups = self._groups, []
            to_store = [attempt for match, attempt in batch if not match.tournament.is_trial]
            if groups or to_store:
                await self._store.write(_commit, groups, to_store)
            for match, attempt in batch:
                self._announce(match, attempt)

    async def _confirm(self, match: RunningMatch, attempt: Attempt, outcome: Outcome) -> None:
        """Fetch final usage. Void a forfeit if the agent's machine was lost or stalled."""
        faults = await asyncio.gather(*(_late_fault(s, match) for s in match.sessions))
        causes = [faults[seat] for seat in outcome.at_fault if faults[seat]]
        ending = Void(causes[0]) if causes else _void_for_known_fault(outcome, match)
        self._enqueue(match, replace(attempt, ending=ending, seats=match.seat_records()))

    def _enqueue(self, match: RunningMatch, attempt: Attempt) -> None:
        self._unconfirmed.pop(match, None)
        self._queue.append((match, attempt))
        self._has_queued.set()

    def _announce(self, match: RunningMatch, attempt: Attempt) -> None:
        match.announce_end(attempt.ending)
        has_own_process = any(session.has_process_per_match for session in match.sessions)
        if has_own_process and isinstance(attempt.ending, Outcome):
            self._tasks.start(self._store_final_output(match, attempt))
        else:
            self._on_stored(attempt)

    async def _store_final_output(self, match: RunningMatch, attempt: Attempt) -> None:
        outputs = await asyncio.gather(*map(_final_output, match.sessions))
        if any(outputs) and not match.tournament.is_trial:
            await self._store.write(attempts.add_output, attempt.id, outputs)
        self._on_stored(attempt.with_output(outputs))


def _commit(
    session: Session, groups: list[tuple[int, list[ChosenGroup]]], batch: list[Attempt]
) -> None:
    for tournament_id, its_groups in groups:
        chosen.add_groups(session, tournament_id, its_groups)
    attempts.record(session, batch)


def _void_for_known_fault(ending: Outcome | Void, match: RunningMatch) -> Outcome | Void:
    """Return a `Void` if a machine is known to have spoiled the match, and otherwise `ending`."""
    if isinstance(ending, Outcome):
        for seat, session in enumerate(match.sessions):
            if session.process and (fault := session.process.fault(seat in ending.at_fault)):
                return Void(f"{fault}.")
    return ending


async def _late_fault(session: AgentSession, match: RunningMatch) -> str:
    """Ask a session's machine for its last report. Say if it was lost, or stalled in the match."""
    if not session.process:
        return ""
    try:
        await session.process.refresh()
    except MachineFault as fault:
        return f"{fault}."
    has_stalled = session.process.seconds_since_stall < match.since_start.elapsed
    return "A node of the cluster stalled." if has_stalled else ""


def _take_output(session: AgentSession) -> str:
    return session.process.take_output() if session.process else ""


async def _final_output(session: AgentSession) -> str:
    """Wait for a match's own process to exit, and return what it printed after the match.

    A process that plays several matches keeps such output for the log of its next match.
    """
    if not isinstance(session, LaunchedSession) or not session.process:
        return ""
    if not session.has_process_per_match or not session.is_responsive:
        return ""
    if not session.has_runner:
        session.end_stream()  # Such a program exits when its stream ends.
    with contextlib.suppress(TimeoutError, MachineFault):
        async with asyncio.timeout(_EXIT_WAIT_SECONDS):
            await session.match_process_exited.wait()
            await session.process.refresh()
    return session.process.take_output()
