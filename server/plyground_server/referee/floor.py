"""The matches in play, from their start until they are stored."""

import asyncio
import itertools
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from dataclasses import replace

from plyground_games.outcomes import Outcome, Reason, Void
from plyground_server.identity import Version
from plyground_server.records import Attempt, Fixture
from plyground_server.referee.client import Client
from plyground_server.referee.last_words import let_output_arrive, output_after_end
from plyground_server.referee.roster import Roster
from plyground_server.referee.table import Table
from plyground_server.referee.tournament import Tournament
from plyground_server.settings import Capacity
from plyground_server.store import attempts
from plyground_server.store.threads import Store
from plyground_server.tasks import Tasks

_REMOTE_CONCURRENCY = 1024


class Floor:
    def __init__(
        self,
        store: Store,
        tasks: Tasks,
        roster: Roster,
        capacity: Capacity,
        last_id: int,
        on_stored: Callable[[Attempt], None],
    ) -> None:
        self.tables: dict[int, Table] = {}
        self._most = capacity.concurrency or _REMOTE_CONCURRENCY
        self._most_local = capacity.launched_matches
        self._local_tables: set[Table] = set()
        self._timed_tables: set[Table] = set()  # Those whose waits for a core can be read here.
        self._is_on_ray = bool(capacity.ray)
        self._store = store
        self._roster = roster
        self._ids = itertools.count(last_id + 1)
        self._on_stored = on_stored
        self._tasks = tasks
        self._unsettled: dict[int, tuple[Attempt, asyncio.Task[None]]] = {}
        self._unstored: list[Attempt] = []
        self._has_unstored = asyncio.Event()
        self._has_stored = asyncio.Event()

    def start_matches(self, tournaments: OrderedDict[int, Tournament]) -> None:
        """Starts all that can be played. Tournaments take turns."""
        turns = deque((t, self._free_in(t)) for t in tournaments.values() if self._has_room)
        while turns and self._has_room:
            tournament, free = turns.popleft()
            if fixture := tournament.start_next(free, self._roster.launcher.idle_versions()):
                self._seat(tournament, fixture)
                tournaments.move_to_end(tournament.id)
                turns.append((tournament, free))
                self._drop_the_busy(turns, fixture)

    def note_beat(self, lag: float) -> None:
        for table in self._timed_tables:
            table.excuse_crowding()

    async def clear(self, cause: str, tournament: Tournament | None = None) -> None:
        """Voids one tournament's matches, or all, and waits until every ending is stored."""
        doomed = [t for t in self.tables.values() if tournament in (None, t.tournament)]
        for table in doomed:
            table.abandon(void := Void(cause, may_recur=False))
            if table.id in self._unsettled:
                attempt, settling = self._unsettled[table.id]
                settling.cancel()
                self._queue(replace(attempt, ending=void))
        for table in doomed:
            await self.wait_until_stored(table.id)

    async def wait_until_stored(self, match_id: int) -> None:
        """Returns at once unless the match has ended and is still here."""
        while (table := self.tables.get(match_id)) and table.has_ended:
            self._has_stored.clear()
            await self._has_stored.wait()

    async def store_endings(self) -> None:
        """Those that come during one commit share the next. Nobody is told of one before."""
        while True:
            await self._has_unstored.wait()
            self._has_unstored.clear()
            group, self._unstored = self._unstored, []
            await let_output_arrive()
            group = [a.with_output(self.tables[a.id].take_output()) for a in group]
            await self._store.write(attempts.record, group)
            for attempt in group:
                self._announce(attempt)

    @property
    def _has_room(self) -> bool:
        return len(self.tables) < self._most

    def _free_in(self, tournament: Tournament) -> set[Version]:
        return {v for v in tournament.field - self._roster.full if self._can_play(tournament, v)}

    def _drop_the_busy(
        self, turns: Iterable[tuple[Tournament, set[Version]]], seated: Fixture
    ) -> None:
        """Those that we launch share the machine, so one's match may take another's room."""
        seats = {seated.first, seated.second}
        is_local = seated.first.is_local or seated.second.is_local
        for tournament, free in turns:
            doubtful = free if is_local else free & seats
            free -= {version for version in doubtful if not self._can_play(tournament, version)}

    def _can_play(self, tournament: Tournament, version: Version) -> bool:
        if version.is_local and len(self._local_tables) >= self._most_local:
            return False
        if self._roster.is_free(version):
            return True
        # A fixed field cannot wait for ever: its absentees are seated, and forfeit.
        absent_since = self._roster.absent_since(version)
        return not tournament.settings.open and tournament.has_given_up_on(absent_since)

    def _seat(self, tournament: Tournament, fixture: Fixture) -> None:
        first, second = (self._roster.claim(v, tournament.terms_for(v)) for v in fixture[1:])
        clients = (first or Client(fixture.first), second or Client(fixture.second))
        table = Table(next(self._ids), tournament, fixture, clients, self._tasks, self._note_end)
        self.tables[table.id] = table
        if fixture.first.is_local or fixture.second.is_local:
            self._local_tables.add(table)
        if not self._is_on_ray and any(c.version.is_local and c.slots == 1 for c in clients):
            self._timed_tables.add(table)
        for client in clients:
            if client not in (first, second):
                table.forfeit(client, Reason.NO_SHOW, "was not connected")
        self._roster.launcher.trim()

    def _note_end(self, attempt: Attempt) -> None:
        async def settle() -> None:
            self._queue(await table.settled(attempt))

        table = self.tables[attempt.id]
        if table.lags and not isinstance(attempt.ending, Void):
            self._unsettled[attempt.id] = (attempt, self._tasks.start(settle()))
        else:
            self._queue(attempt)

    def _queue(self, attempt: Attempt) -> None:
        self._unsettled.pop(attempt.id, None)
        self._unstored.append(attempt)
        self._has_unstored.set()

    def _announce(self, attempt: Attempt) -> None:
        table = self.tables[attempt.id]
        table.announce_end(attempt.ending)
        if isinstance(attempt.ending, Outcome) and any(c.is_afresh for c in table.clients):
            self._tasks.start(self._store_last_output(table, attempt))
        else:
            self._clear_table(attempt)

    async def _store_last_output(self, table: Table, attempt: Attempt) -> None:
        outputs = await output_after_end(table.clients)
        if any(outputs):
            await self._store.write(attempts.add_output, attempt.id, outputs)
        self._clear_table(attempt.with_output(outputs))

    def _clear_table(self, attempt: Attempt) -> None:
        table = self.tables.pop(attempt.id)
        self._local_tables.discard(table)
        self._timed_tables.discard(table)
        table.tournament.settle(attempt)
        for client in table.clients:
            del client.tables[table.id]
            self._roster.release(client)
        self._on_stored(attempt)
        self._has_stored.set()
