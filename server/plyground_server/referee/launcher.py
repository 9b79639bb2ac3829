"""Starts a process for a client when a match needs one, and keeps their number in bounds."""

import asyncio
import errno
import itertools
import secrets
import tempfile
from collections.abc import Callable
from functools import cached_property

from plyground_server.errors import HostError
from plyground_server.launch.local import CannotRun, LocalMachine, Process
from plyground_server.records import Reason, Void
from plyground_server.referee import meter
from plyground_server.referee.client import Client
from plyground_server.store import agents
from plyground_server.store.threads import Store
from plyground_server.tasks import Tasks

_SHUTDOWN_SECONDS = 1.0
_SAMPLE_SECONDS = 0.05
_SAMPLES_WHILE_IDLE = 10  # An idle process is measured at one sample in so many.


class Launcher:
    def __init__(
        self, store: Store, tasks: Tasks, max_processes: int, on_gone: Callable[[Client], None]
    ) -> None:
        self.address = ""  # Where the processes find the referee.
        self.secrets: list[str] = []  # What they must not inherit.
        self.farewell_seconds = 2.0  # For a process to finish with its last match, and exit.
        self._store = store
        self._tasks = tasks
        self._max_processes = max_processes
        self._on_gone = on_gone
        # Each client in use, the longest unused first, with what asks its process to go.
        self._running: dict[Client, asyncio.Event] = {}
        self._runs: set[asyncio.Task[None]] = set()
        self._room = asyncio.Semaphore(max_processes)  # Held until the process is really gone.
        self._by_token: dict[str, Client] = {}

    @cached_property
    def _machine(self) -> LocalMachine:
        self._tasks.start(self._sample())
        return LocalMachine(self.secrets)

    def client_for(self, token: str) -> Client | None:
        return self._by_token.get(token)

    def has_room_for_a_match(self) -> bool:
        return sum(bool(client.tables) for client in self._running) + 2 <= self._max_processes

    def start(self, client: Client) -> None:
        self._running[client] = dismissal = asyncio.Event()
        self._runs.add(run := self._tasks.start(self._run(client, dismissal)))
        run.add_done_callback(self._runs.remove)

    def note_use(self, client: Client) -> None:
        self._running[client] = self._running.pop(client)

    def trim(self) -> None:
        """Makes room for the processes that are waiting to start."""
        if (excess := len(self._running) - self._max_processes) > 0:
            for client in [client for client in self._running if not client.tables][:excess]:
                self.stop(client)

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
        if "_machine" in vars(self):
            self._machine.close()

    async def _run(self, client: Client, dismissal: asyncio.Event) -> None:
        token = secrets.token_hex(16)
        self._by_token[token] = client
        settings = {"PLYGROUND_SERVER": self.address, "PLYGROUND_TOKEN": token}
        try:
            async with self._room:
                program = await self._store.read(agents.load_program, client.version)
                async with self._machine.run(program, settings) as client.process:
                    await self._accompany(client, client.process, dismissal)
        except CannotRun as error:
            for table in client.tables.values():
                table.forfeit(client, Reason.CRASH, "could not be started", str(error))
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
            if exit.done() and exit.result().endswith(("SIGTERM", "SIGHUP")):
                # A shutdown signals every process, and may reach the agents before the referee.
                await asyncio.wait([dismissed], timeout=_SHUTDOWN_SECONDS)
            if dismissal.is_set():
                await asyncio.wait([exit], timeout=self.farewell_seconds)
                return
            for table in client.tables.values():
                table.forfeit(client, Reason.CRASH, exit.result())
            self.stop(client)
        finally:
            exit.cancel()
            dismissed.cancel()

    async def _sample(self) -> None:
        for tick in itertools.count():
            await asyncio.sleep(_SAMPLE_SECONDS)
            if self._running:
                self._machine.look_around()
            for client in list(self._running):
                if client.tables:
                    meter.hold_to_limits(client)
                elif tick % _SAMPLES_WHILE_IDLE == 0 and meter.is_greedy_at_rest(client):
                    self.stop(client)
