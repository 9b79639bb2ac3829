"""Runs own games' rules in worker processes, so that slow rules hold up only their own match."""

import asyncio
import contextlib
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable

from plyground_games.faults import RulesFault
from plyground_games.match_rules import MatchRules, Request, Ruling
from plyground_server.referee import rules_worker
from plyground_server.referee.clock import RefereeClock, Timer
from plyground_server.referee.rules_worker import LENGTH, Job, framed
from plyground_server.tasks import Tasks

_STEP_SECONDS = 30  # For one ruling.
_STEP_SECONDS_WHEN_STOPPING = 1
_INTERRUPTION_SECONDS = 3  # After that, for the worker to say where the rules were stuck.
_MOST_WORKERS = max(4, os.cpu_count() or 1)


class RulesProcesses:
    """Each match has a worker to itself, until there are too many matches. Workers are reused."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._workers: list[RulesProcess] = []

    def assign(
        self, match_id: int, make_rules: Callable[[], MatchRules], clock: RefereeClock
    ) -> "RulesProcess":
        self._workers = [worker for worker in self._workers if not worker.failure]
        is_each_busy = all(worker.matches for worker in self._workers)
        if is_each_busy and len(self._workers) < _MOST_WORKERS:
            self._workers.append(RulesProcess(self._tasks, clock))
        worker = min(self._workers, key=lambda each: len(each.matches))
        worker.matches[match_id] = pickle.dumps(make_rules)
        return worker

    async def interrupt_stuck_rules(self) -> None:
        """Call this before stopping, so that a user who gives up is told where the rules were."""
        await asyncio.gather(*(worker.interrupt_if_stuck() for worker in self._workers))


class RulesProcess:
    """The referee's handle on one worker, which answers its requests in order."""

    def __init__(self, tasks: Tasks, clock: RefereeClock) -> None:
        self.matches: dict[int, bytes] = {}  # Each match's `Job.make_rules`, until it is sent.
        self.failure: RulesFault | None = None  # Set once the process has ended.
        self._clock = clock
        self._jobs = asyncio.Queue[Job]()
        self._waiting: deque[Callable[[Ruling], None]] = deque()
        self._has_answered = asyncio.Event()
        self._process: asyncio.subprocess.Process | None = None
        tasks.start(self._run())

    def ask(self, match_id: int, request: Request, then: Callable[[Ruling], None]) -> None:
        """Call `then` with the ruling, but never before this call has returned."""
        if self.failure:
            self._clock.loop.call_soon(then, Ruling(self.failure))
            return
        self._waiting.append(then)
        self._jobs.put_nowait(Job(match_id, request, self.matches[match_id]))
        self.matches[match_id] = b""

    def release(self, match_id: int) -> None:
        del self.matches[match_id]
        self._jobs.put_nowait(Job(match_id, None))

    async def interrupt_if_stuck(self) -> None:
        if self._process and not await self._answers_within(_STEP_SECONDS_WHEN_STOPPING):
            _stop(self._process.terminate)
            await self._answers_within(_INTERRUPTION_SECONDS)

    async def _answers_within(self, seconds: float) -> bool:
        self._has_answered.clear()
        with contextlib.suppress(TimeoutError):
            if self._waiting:
                await asyncio.wait_for(self._has_answered.wait(), seconds)
            return True
        return False

    async def _run(self) -> None:
        program = f"from {rules_worker.__name__} import serve; serve()"
        pipe = asyncio.subprocess.PIPE
        # In a session of its own, the worker does not get the terminal's Ctrl-C.
        process = self._process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-c", program, stdin=pipe, stdout=pipe, start_new_session=True
        )
        try:
            with contextlib.suppress(ConnectionError, asyncio.IncompleteReadError):
                while True:
                    await self._do(await self._jobs.get(), process)
        finally:
            _stop(process.kill)
            status = await process.wait()
        self.failure = RulesFault(
            f"The process that ran the rules ended with status {status}. They may have crashed, "
            f"or hung in compiled code for over {_STEP_SECONDS:g} s."
        )
        while self._waiting:
            self._waiting.popleft()(Ruling(self.failure))
        self._has_answered.set()

    async def _do(self, job: Job, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        assert process.stdout
        process.stdin.write(framed(job))
        if not job.request:
            return
        deadline = self._clock.now() + _STEP_SECONDS
        timers = [
            Timer(self._clock, deadline, lambda: _stop(process.terminate)),
            Timer(self._clock, deadline + _INTERRUPTION_SECONDS, lambda: _stop(process.kill)),
        ]
        try:
            (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
            ruling = pickle.loads(await process.stdout.readexactly(length))
        finally:
            for timer in timers:
                timer.cancel()
        self._waiting.popleft()(ruling)
        self._has_answered.set()


def _stop(send_signal: Callable[[], None]) -> None:
    with contextlib.suppress(ProcessLookupError):
        send_signal()
