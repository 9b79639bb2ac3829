"""Runs own games' rules in worker processes, so that slow rules hold up only their own match."""

import asyncio
import contextlib
import os
import pickle
from asyncio.subprocess import Process
from collections import deque
from collections.abc import Callable
from typing import Any

from plyground_games import Game
from plyground_games.faults import RulesFault
from plyground_games.match_rules import MatchRules, Request, Ruling
from plyground_games.outcomes import Void
from plyground_server.referee import rules_worker
from plyground_server.referee.clock import RefereeClock, Timer
from plyground_server.referee.rules_worker import Job
from plyground_server.referee.worker_processes import (
    Setup,
    framed,
    kill_worker,
    read_answer,
    start_worker,
)
from plyground_server.tasks import Tasks

_STEP_SECONDS = 30  # For one ruling.
_STEP_SECONDS_WHEN_STOPPING = 1
_INTERRUPTION_SECONDS = 3  # After that, for the worker to say where the rules were stuck.
_IDLE_SECONDS = 60  # A worker that has had no match for this long ends.
_MOST_WORKERS = max(4, os.cpu_count() or 1)  # For one version of a game's rules.
_WORKER_LOST = Void("The process that ran the rules ended during another match.", may_recur=False)


class RulesProcesses:
    """Each match has a worker to itself, until there are too many matches. Workers are reused.

    A worker runs only one version of one game's rules, so a faulty game cannot harm another.
    """

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._workers: list[RulesProcess] = []

    def assign(
        self,
        match_id: int,
        game: Game[Any],
        make_rules: Callable[[], MatchRules],
        clock: RefereeClock,
    ) -> "RulesProcess":
        self._workers = [worker for worker in self._workers if not worker.has_ended]
        workers = [worker for worker in self._workers if worker.rules_hash == game.rules_hash]
        if all(worker.matches for worker in workers) and len(workers) < _MOST_WORKERS:
            worker = RulesProcess(game, self._tasks, clock)
            self._workers.append(worker)
        else:
            worker = min(workers, key=lambda each: len(each.matches))
        worker.matches[match_id] = pickle.dumps(make_rules)
        return worker

    async def interrupt_stuck_rules(self) -> None:
        """Call this before stopping, so that a user who gives up is told where the rules were."""
        await asyncio.gather(*(worker.interrupt_if_stuck() for worker in self._workers))


class RulesProcess:
    """The referee's handle on one worker, which answers its requests in order."""

    def __init__(self, game: Game[Any], tasks: Tasks, clock: RefereeClock) -> None:
        self.rules_hash = game.rules_hash
        self.matches: dict[int, bytes] = {}  # Each match's `Job.make_rules`, until it is sent.
        self.has_ended = False
        self._clock = clock
        self._jobs = asyncio.Queue[Job]()
        self._waiting: deque[Callable[[Ruling], None]] = deque()
        self._has_answered = asyncio.Event()
        self._process: Process | None = None
        self._bystanders_ending = _WORKER_LOST  # For the matches that did not end the worker.
        tasks.start(self._run(Setup.of(game)))

    def ask(self, match_id: int, request: Request, then: Callable[[Ruling], None]) -> None:
        """Call `then` with the ruling, but never before this call has returned."""
        if self.has_ended:
            self._clock.loop.call_soon(then, Ruling(self._bystanders_ending))
            return
        self._waiting.append(then)
        self._jobs.put_nowait(Job(match_id, request, self.matches[match_id]))
        self.matches[match_id] = b""

    def release(self, match_id: int) -> None:
        del self.matches[match_id]
        self._jobs.put_nowait(Job(match_id, None))

    async def interrupt_if_stuck(self) -> None:
        if self._process and not await self._answers_within(_STEP_SECONDS_WHEN_STOPPING):
            _interrupt(self._process)
            await self._answers_within(_INTERRUPTION_SECONDS)

    async def _answers_within(self, seconds: float) -> bool:
        self._has_answered.clear()
        with contextlib.suppress(TimeoutError):
            if self._waiting:
                await asyncio.wait_for(self._has_answered.wait(), seconds)
            return True
        return False

    async def _run(self, setup: Setup) -> None:
        try:
            process = self._process = await start_worker(rules_worker.serve)
        except OSError as error:
            self._bystanders_ending = Void(f"No process could be started for the rules: {error}.")
            return self._end(self._bystanders_ending)
        try:
            with contextlib.suppress(ConnectionError, asyncio.IncompleteReadError):
                await self._serve(setup, process)
        finally:
            self.has_ended = True
            kill_worker(process)
            status = await process.wait()
        cause = (
            f"The process that ran the rules ended with status {status}. They may have crashed, "
            f"or hung in compiled code for over {_STEP_SECONDS:g} s."
        )
        return self._end(RulesFault(cause))

    async def _serve(self, setup: Setup, process: Process) -> None:
        """Pass on the jobs, until the worker has been idle for long."""
        assert process.stdin
        process.stdin.write(framed(setup))
        while True:
            try:
                async with asyncio.timeout(None if self.matches else _IDLE_SECONDS):
                    job = await self._jobs.get()
            except TimeoutError:
                if self.matches:
                    continue
                return
            process.stdin.write(framed(job))
            if job.request:
                ruling = await self._read_ruling(process)
                self._waiting.popleft()(ruling)
                self._has_answered.set()

    async def _read_ruling(self, process: Process) -> Ruling:
        deadline = self._clock.now() + _STEP_SECONDS
        timers = [
            Timer(self._clock, deadline, lambda: _interrupt(process)),
            Timer(self._clock, deadline + _INTERRUPTION_SECONDS, lambda: kill_worker(process)),
        ]
        try:
            ruling: Ruling = await read_answer(process)
            return ruling
        finally:
            for timer in timers:
                timer.cancel()

    def _end(self, ending: Void) -> None:
        """Give `ending` to the match whose ruling the worker was making. Void the others too."""
        self.has_ended = True
        while self._waiting:
            self._waiting.popleft()(Ruling(ending))
            ending = self._bystanders_ending
        self._has_answered.set()


def _interrupt(process: Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        process.terminate()
