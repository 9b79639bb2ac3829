"""Starts a process for each launched session, and limits how many run at once."""

import asyncio
import errno
import functools
import itertools
import logging
import secrets
import tempfile
from collections.abc import Callable

from plyground_common.errors import HostError
from plyground_games.outcomes import Reason, Void
from plyground_server.identity import Version
from plyground_server.launch.machine import CannotRun, Machine, MachineFault, Process
from plyground_server.referee.programs import Programs
from plyground_server.referee.session import LaunchedSession
from plyground_server.tasks import Tasks

log = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 1.0
_SAMPLE_SECONDS = 0.05
_IDLE_SAMPLE_INTERVAL = 10  # An idle process is measured at every tenth sample.


class Launcher:
    def __init__(
        self,
        programs: Programs,
        tasks: Tasks,
        machine: Machine,
        max_processes: int,
        on_stopped: Callable[[LaunchedSession], None],
    ) -> None:
        self.exit_seconds = 2.0  # For an idle process to exit by itself once it is stopped.
        self._machine = machine
        self._programs = programs
        self._tasks = tasks
        self._max_processes = max_processes
        self._on_stopped = on_stopped
        # Least recently used first. Each session has an event that asks its process to stop.
        self._running: dict[LaunchedSession, asyncio.Event] = {}
        self._runs: set[asyncio.Task[None]] = set()
        self._permits = asyncio.Semaphore(max_processes)  # Held until a process is really gone.
        self._by_token: dict[str, LaunchedSession] = {}
        self._sampler: asyncio.Task[None] | None = None

    def session_for(self, token: str) -> LaunchedSession | None:
        return self._by_token.get(token)

    def has_room_for(self, seats: int) -> bool:
        capacity = self._capacity
        if 2 <= capacity < seats:  # A cluster with still less says so itself.
            _warn_of_small_cluster(seats)
        return sum(bool(session.matches) for session in self._running) + seats <= capacity

    def idle_versions(self) -> set[Version]:
        return {session.version for session in self._running if session.is_free}

    def start(self, session: LaunchedSession) -> None:
        self._sampler = self._sampler or self._tasks.start(self._sample())
        self._running[session] = stop_request = asyncio.Event()
        run = self._tasks.start(self._run(session, stop_request))
        self._runs.add(run)
        run.add_done_callback(self._runs.remove)

    def note_use(self, session: LaunchedSession) -> None:
        self._running[session] = self._running.pop(session)

    def trim(self) -> None:
        """Stop idle processes, to make room for those that are waiting to start."""
        if (excess := len(self._running) - self._capacity) > 0:
            for session in [session for session in self._running if not session.matches][:excess]:
                self.stop(session)

    def stop(self, session: LaunchedSession) -> None:
        """Close a session. An idle process may exit by itself, and any other is killed."""
        if stop_request := self._running.pop(session, None):
            if session.process and not session.is_idle:
                session.process.kill()
            stop_request.set()
            self._on_stopped(session)

    async def close(self) -> None:
        for session in list(self._running):
            self.stop(session)
        if self._runs:
            await asyncio.wait(self._runs)

    @property
    def _capacity(self) -> int:
        return int(min(self._max_processes, self._machine.capacity()))

    async def _run(self, session: LaunchedSession, stop_request: asyncio.Event) -> None:
        token = secrets.token_hex(16)
        self._by_token[token] = session
        try:
            async with self._permits:
                launch = await self._programs.launch_for(session, token)
                async with self._machine.run(launch) as process:
                    session.attach_process(process)
                    await self._supervise(session, process, stop_request)
        except CannotRun as error:
            session.forfeit_matches(Reason.CRASH, "could not be started", str(error))
        except MachineFault as fault:
            session.abandon_matches(Void(f"{fault}."))
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                folder = tempfile.gettempdir()
                raise HostError(f"Cannot unpack an agent in {folder}: {error.strerror}.") from error
            session.abandon_matches(Void(f"This machine could not start a process: {error}."))
        finally:
            del self._by_token[token]
            self.stop(session)

    async def _supervise(
        self, session: LaunchedSession, process: Process, stop_request: asyncio.Event
    ) -> None:
        """Wait until the process exits or is stopped. An exit of its own forfeits its matches."""
        if stop_request.is_set():
            return
        exit = asyncio.create_task(process.wait())
        stopping = asyncio.create_task(stop_request.wait())
        try:
            await asyncio.wait([exit, stopping], return_when=asyncio.FIRST_COMPLETED)
            if exit.done() and exit.result().signal in ("SIGTERM", "SIGHUP"):
                # A shutdown signals every process, and may reach the agents before the referee.
                await asyncio.wait([stopping], timeout=_SHUTDOWN_SECONDS)
            if stop_request.is_set():
                await asyncio.wait([exit], timeout=self.exit_seconds)
                return
            # Check now: a match that has not begun ends only after the process's files are removed.
            if fault := process.fault(has_forfeited=True):
                raise MachineFault(fault)
            if exit.result().is_out_of_memory:
                for match in session.matches.values():
                    match.forfeit_for_memory(session)
            session.forfeit_matches(Reason.CRASH, str(exit.result()))
            self.stop(session)
        finally:
            if not exit.cancel():
                exit.exception()  # Marks any error as retrieved, or asyncio would log it.
            stopping.cancel()

    async def _sample(self) -> None:
        for tick in itertools.count():
            await asyncio.sleep(_SAMPLE_SECONDS)
            if self._running:
                self._machine.find_children()
                self.trim()
                self._break_deadlock()
            for session in list(self._running):
                if session.matches:
                    session.enforce_limits()
                elif tick % _IDLE_SAMPLE_INTERVAL == 0 and session.should_stop_while_idle():
                    self.stop(session)

    def _break_deadlock(self) -> None:
        """Once a cluster has shrunk, two matches could each hold a CPU and wait for a second."""
        waiting = [s for s in self._running if s.process and not s.process.started_at]
        if waiting and len(self._running) > self._machine.capacity():
            void = Void("The cluster has no room for it yet.", may_recur=False)
            waiting[-1].abandon_matches(void)


@functools.cache
def _warn_of_small_cluster(seats: int) -> None:
    log.warning("Waiting for the cluster to have %d CPUs free, one for each seat.", seats)
