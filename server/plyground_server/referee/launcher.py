"""Starts a process for a client when a match needs one, and keeps their number in bounds."""

import asyncio
import secrets
from collections.abc import Callable

from plyground_server.launch.process import run_program
from plyground_server.records import Reason, Void
from plyground_server.referee.client import Client
from plyground_server.store import agents
from plyground_server.store.threads import Store
from plyground_server.tasks import Tasks


class Launcher:
    def __init__(self, store: Store, tasks: Tasks, on_gone: Callable[[Client], None]) -> None:
        self.address = ""  # Where the processes find the referee.
        self._store = store
        self._tasks = tasks
        self._on_gone = on_gone
        self._running: dict[Client, asyncio.Task[None]] = {}  # The longest unused comes first.
        self._by_token: dict[str, Client] = {}

    def client_for(self, token: str) -> Client | None:
        return self._by_token.get(token)

    def count_busy(self) -> int:
        return sum(bool(client.tables) for client in self._running)

    def start(self, client: Client) -> None:
        self._running[client] = self._tasks.start(self._run(client))

    def note_use(self, client: Client) -> None:
        self._running[client] = self._running.pop(client)

    def trim(self, most: int) -> None:
        """Stops idle processes until no more than so many are running."""
        if (excess := len(self._running) - most) > 0:
            for client in [client for client in self._running if not client.tables][:excess]:
                self.stop(client)

    def stop(self, client: Client) -> None:
        if task := self._running.pop(client, None):
            task.cancel()
            self._on_gone(client)

    async def _run(self, client: Client) -> None:
        token = secrets.token_hex(16)
        self._by_token[token] = client
        try:
            program = await self._store.read(agents.load_program, client.version)
            settings = {"PLYGROUND_SERVER": self.address, "PLYGROUND_TOKEN": token}
            status, output = await run_program(program, settings)
        except OSError as error:
            for table in client.tables.values():
                table.abandon(Void(f"This machine could not start a process: {error}."))
        else:
            for table in client.tables.values():
                table.forfeit(client, Reason.CRASH, f"exited with status {status}", output)
        finally:
            del self._by_token[token]
        del self._running[client]
        self._on_gone(client)
