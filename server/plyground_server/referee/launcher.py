"""Starts a process for a client when a match needs one, and keeps their number in bounds."""

import asyncio
import errno
import itertools
import secrets
import tempfile
import time
from collections.abc import Callable

from plyground_common.errors import HostError
from plyground_games.outcomes import Reason, Void
from plyground_server.identity import Version
from plyground_server.launch.machine import CannotRun, Machine, MachineFault, Process
from plyground_server.referee import meter
from plyground_server.referee.client import Client
from plyground_server.referee.programs import Programs
from plyground_server.tasks import Tasks

_SHUTDOWN_SECONDS = 1.0
_IDLE_SECONDS = 20  # It holds memory, and on a cluster a CPU.
_SAMPLE_SECONDS = 0.05
_SAMPLES_WHILE_IDLE = 10  # An idle process is measured at one sample in so many.


class Launcher:
    def __init__(
        self,
        programs: Programs,
        tasks: Tasks,
        machine: Machine,
        max_processes: int,
        on_gone: Callable[[Client], None],
    ) -> None:
        self.machine = machine
        self.farewell_seconds = 2.0  # For a process to finish with its last match, and exit.
        self._programs = programs
        self._tasks = tasks
        self._max_processes = max_processes
        self._on_gone = on_gone
        # Each client in use, the longest unused first, with what asks its process to go.
        self._running: dict[Client, asyncio.Event] = {}
        self._runs: set[asyncio.Task[None]] = set()
        self._room = asyncio.Semaphore(max_processes)  # Held until the process is really gone.
        self._by_token: dict[str, Client] = {}
        self._sampler: asyncio.Task[None] | None = None

    def client_for(self, token: str) -> Client | None:
        return self._by_token.get(token)

    def has_room_for_a_match(self) -> bool:
        return sum(bool(client.tables) for client in self._running) + 2 <= self._most_now

    def idle_versions(self) -> set[Version]:
        return {client.version for client in self._running if client.is_free}

    def start(self, client: Client) -> None:
        self._sampler = self._sampler or self._tasks.start(self._sample())
        self._running[client] = dismissal = asyncio.Event()
        self._runs.add(run := self._tasks.start(self._run(client, dismissal)))
        run.add_done_callback(self._runs.remove)

    def note_use(self, client: Client) -> None:
        self._running[client] = self._running.pop(client)

    def trim(self) -> None:
        """Makes room for the processes that are waiting to start."""
        if (excess := len(self._running) - self._most_now) > 0:
            for client in [client for client in self._running if not client.tables][:excess]:
                self.stop(client)

    def _give_way(self) -> None:
        """Once a cluster has shrunk, two matches could each hold a CPU and wait for another."""
        waiting = [c for c in self._running if c.process and not c.process.started_at]
        if waiting and len(self._running) > self.machine.room():
            for table in waiting[-1].tables.values():
                table.abandon(Void("The cluster has no room for it yet.", may_recur=False))

    def stop(self, client: Client) -> None:
        """Ends its stream. One that is at rest may exit by itself; any other is killed."""
        if dismissal := self._running.pop(client, None):
            if client.process and not client.is_at_rest:
                client.process.kill()
            dismissal.set()
            self._on_gone(client)

    async def close(self) -> None:
        for client in list(self._running):
            self.stop(client)
        if self._runs:
            await asyncio.wait(self._runs)

    @property
    def _most_now(self) -> int:
        return int(min(self._max_processes, self.machine.room()))

    async def _run(self, client: Client, dismissal: asyncio.Event) -> None:
        token = secrets.token_hex(16)
        self._by_token[token] = client
        try:
            async with self._room:
                launch = await self._programs.launch_of(client, token)
                async with self.machine.run(launch) as client.process:
                    await self._accompany(client, client.process, dismissal)
        except CannotRun as error:
            for table in client.tables.values():
                table.forfeit(client, Reason.CRASH, "could not be started", str(error))
        except MachineFault as fault:
            for table in client.tables.values():
                table.abandon(Void(f"{fault}."))
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                folder = tempfile.gettempdir()
                raise HostError(f"Cannot unpack an agent in {folder}: {error.strerror}.") from error
            for table in client.tables.values():
                table.abandon(Void(f"This machine could not start a process: {error}."))
        finally:
            del self._by_token[token]
            self.stop(client)

    async def _accompany(self, client: Client, process: Process, dismissal: asyncio.Event) -> None:
        if dismissal.is_set():
            return
        exit, dismissed = asyncio.create_task(process.wait()), asyncio.create_task(dismissal.wait())
        try:
            await asyncio.wait([exit, dismissed], return_when=asyncio.FIRST_COMPLETED)
            if exit.done() and exit.result().signal in ("SIGTERM", "SIGHUP"):
                # A shutdown signals every process, and may reach the agents before the referee.
                await asyncio.wait([dismissed], timeout=_SHUTDOWN_SECONDS)
            if dismissal.is_set():
                await asyncio.wait([exit], timeout=self.farewell_seconds)
                return
            # Ask now: a match that has yet to begin ends only after the process is cleared away.
            if fault := process.fault(True):
                raise MachineFault(fault)
            for table in client.tables.values():
                if exit.result().is_out_of_memory:
                    table.forfeit_for_memory(client)
                table.forfeit(client, Reason.CRASH, str(exit.result()))
            self.stop(client)
        finally:
            if not exit.cancel():
                exit.exception()  # Once it is dismissed, how it ended is of no interest.
            dismissed.cancel()

    async def _sample(self) -> None:
        for tick in itertools.count():
            await asyncio.sleep(_SAMPLE_SECONDS)
            if self._running:
                self.machine.look_around()
                self.trim()
                self._give_way()
            for client in list(self._running):
                if client.tables:
                    if client.sampling.is_due:
                        with client.sampling.working():
                            meter.hold_to_limits(client)
                elif tick % _SAMPLES_WHILE_IDLE == 0 and _should_go(client):
                    self.stop(client)


def _should_go(idle: Client) -> bool:
    return time.monotonic() - idle.idle_since > _IDLE_SECONDS or meter.is_greedy_at_rest(idle)
