"""The matches in play, from their start until they are stored."""

import asyncio
import itertools
import time
from collections.abc import Callable
from functools import partial

from plyground_server.identity import Version
from plyground_server.records import Attempt, Fixture, Reason, Void
from plyground_server.referee.client import Client
from plyground_server.referee.roster import Roster
from plyground_server.referee.table import Table
from plyground_server.referee.tournament import Tournament
from plyground_server.store import attempts
from plyground_server.store.threads import Store


class Floor:
    def __init__(
        self, store: Store, roster: Roster, last_id: int, on_stored: Callable[[Attempt], None]
    ) -> None:
        self.tables: dict[int, Table] = {}
        self._store = store
        self._roster = roster
        self._ids = itertools.count(last_id + 1)
        self._on_stored = on_stored
        self._unstored: list[Attempt] = []
        self._has_unstored = asyncio.Event()
        self._has_stored = asyncio.Event()

    def start_match(self, tournament: Tournament) -> bool:
        """Starts the tournament's next match, if both its agents can play."""
        fixture = tournament.start_next(partial(self._can_play, tournament))
        if fixture:
            self._seat(tournament, fixture)
        return fixture is not None

    async def clear(self, cause: str, tournament: Tournament | None = None) -> None:
        """Voids one tournament's matches, or all, and waits until every ending is stored."""
        doomed = [t for t in self.tables.values() if tournament in (None, t.tournament)]
        for table in doomed:
            table.abandon(Void(cause, may_recur=False))
        while any(table.id in self.tables for table in doomed):
            self._has_stored.clear()
            await self._has_stored.wait()

    async def store_endings(self) -> None:
        """Those that come during one commit share the next. Nobody is told of one before."""
        while True:
            await self._has_unstored.wait()
            self._has_unstored.clear()
            group, self._unstored = self._unstored, []
            await self._store.write(attempts.record, group)
            for attempt in group:
                self._clear_table(attempt)
            self._has_stored.set()

    def _can_play(self, tournament: Tournament, version: Version) -> bool:
        if self._roster.is_free(version):
            return True
        # A fixed field cannot wait for ever: its absentees are seated, and forfeit.
        since = max(self._roster.absent_since(version), tournament.taken_up_at)
        is_overdue = time.monotonic() - since > tournament.settings.startup_time
        return is_overdue and not tournament.settings.open

    def _seat(self, tournament: Tournament, fixture: Fixture) -> None:
        first, second = self._roster.claim(fixture.first), self._roster.claim(fixture.second)
        clients = (first or Client(fixture.first), second or Client(fixture.second))
        table = Table(next(self._ids), tournament, fixture, clients, self._queue)
        self.tables[table.id] = table
        for client in clients:
            if client not in (first, second):
                table.forfeit(client, Reason.NO_SHOW, "was not connected")
        self._roster.trim()

    def _queue(self, attempt: Attempt) -> None:
        self._unstored.append(attempt)
        self._has_unstored.set()

    def _clear_table(self, attempt: Attempt) -> None:
        table = self.tables.pop(attempt.id)
        table.announce_end()
        table.tournament.settle(attempt)
        for client in table.clients:
            self._roster.release(client)
        self._on_stored(attempt)
