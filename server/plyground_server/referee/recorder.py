"""Commits finished matches in batches, and notifies the agents afterwards."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import replace

from plyground_games.outcomes import Outcome, Void
from plyground_server.launch.machine import MachineFault
from plyground_server.records import Attempt
from plyground_server.referee.running_match import RunningMatch
from plyground_server.referee.session import AgentSession, LaunchedSession
from plyground_server.store import attempts
from plyground_server.store.threads import Store
from plyground_server.tasks import Tasks

_EXIT_WAIT_SECONDS = 5.0  # A runner gives `Agent.end` two seconds, and the process two to exit.


class Recorder:
    def __init__(self, store: Store, tasks: Tasks, on_stored: Callable[[Attempt], None]) -> None:
        self._store = store
        self._tasks = tasks
        self._on_stored = on_stored
        self._unconfirmed: dict[RunningMatch, tuple[Attempt, asyncio.Task[None]]] = {}
        self._queue: list[tuple[RunningMatch, Attempt]] = []
        self._has_queued = asyncio.Event()

    def record(self, match: RunningMatch, attempt: Attempt) -> None:
        """Queue an attempt for the next commit, once any machine that reports late confirms it."""

        async def confirm() -> None:
            self._enqueue(match, await match.confirmed(attempt))

        reports_late = any(s.process and s.process.reports_late for s in match.sessions)
        if reports_late and isinstance(attempt.ending, Outcome):
            self._unconfirmed[match] = (attempt, self._tasks.start(confirm()))
        else:
            self._enqueue(match, attempt)

    def void_if_unconfirmed(self, match: RunningMatch, void: Void) -> None:
        if match in self._unconfirmed:
            attempt, confirming = self._unconfirmed[match]
            confirming.cancel()
            self._enqueue(match, replace(attempt, ending=void))

    async def run(self) -> None:
        """Matches that end during one commit share the next."""
        while True:
            await self._has_queued.wait()
            self._has_queued.clear()
            batch = [
                (match, attempt.with_output([_take_output(s) for s in match.sessions]))
                for match, attempt in self._queue
            ]
            self._queue.clear()
            await self._store.write(attempts.record, [attempt for _, attempt in batch])
            for match, attempt in batch:
                self._announce(match, attempt)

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
        if any(outputs):
            await self._store.write(attempts.add_output, attempt.id, outputs)
        self._on_stored(attempt.with_output(outputs))


def _take_output(session: AgentSession) -> str:
    return session.process.take_output() if session.process else ""


async def _final_output(session: AgentSession) -> str:
    """Wait for a match's own process to exit, and return what it printed after the match.

    A process that plays several matches keeps such output for the log of its next match.
    """
    if not isinstance(session, LaunchedSession) or not session.has_process_per_match:
        return ""
    if not session.process or not session.is_responsive:
        return ""
    if not session.has_runner:
        session.end_stream()  # Such a program exits when its stream ends.
    with contextlib.suppress(TimeoutError, MachineFault):
        async with asyncio.timeout(_EXIT_WAIT_SECONDS):
            await session.match_process_exited.wait()
            await session.process.refresh()
    return session.process.take_output()
