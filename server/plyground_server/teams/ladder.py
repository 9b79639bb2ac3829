"""The open tournament that teams' uploads enter."""

import asyncio
import logging

from plyground_common.errors import OverLimit, WrongState
from plyground_common.wording import brief
from plyground_server import limits
from plyground_server.identity import Version
from plyground_server.queries.teams import read_places
from plyground_server.referee.referee import Referee
from plyground_server.referee.tournament import Tournament
from plyground_server.store import places, quotas, uploads
from plyground_server.store.uploads import Arrival
from plyground_server.team_settings import TeamSettings
from plyground_server.teams.queue import Examiner, UploadQueue

log = logging.getLogger(__name__)

_PLACES_SECONDS = 5.0
_LITTLE_ROOM = 300
_NEW_LADDER = "A restart with another --name begins a new ladder, with every team's agent."
CLOSED = "The ladder is closed, so its agents and teams can no longer change."


class HostedLadder:
    def __init__(
        self, referee: Referee, id: int, game: str, settings: TeamSettings, examiner: Examiner
    ) -> None:
        self.id = id
        self.queue = UploadQueue(referee, settings, examiner, self._enter)
        self._referee = referee
        self._store = referee.store
        self._game = game
        self._settings = settings
        self._is_closing = False
        self._accepting = asyncio.Lock()

    @property
    def is_open(self) -> bool:
        tournament = self._referee.tournaments.get(self.id)
        return bool(tournament and tournament.takes_latecomers and not self._is_closing)

    async def restore(self) -> None:
        """Carry on from the database, which holds all that an earlier referee had acknowledged."""
        await self.enter_current_versions()
        if teams := await self._store.read(uploads.teams_of_other_games, self._game):
            names = brief(", ".join(teams), 300)
            log.warning("These teams uploaded for another game, and must upload again: %s.", names)
        for job in await self._store.write(uploads.queue_again, self._game):
            self.queue.add(job)

    async def enter_current_versions(self) -> None:
        """Enter each team's upload that is missing: the ladder may be new, or a team let back."""
        async with self.queue.entering:
            for version in await self._store.read(uploads.current_versions, self._game):
                self._referee.dispatcher.cores.teams.add(version.agent)
                if self.is_open and version not in self._tournament().field:
                    await self._enter(version)

    async def check_upload(self, team: str, size: int) -> None:
        """Refuse an upload before its bytes are sent, if it would be refused after."""
        self._check_open()
        await self._store.read(quotas.check_upload, team, size, self._settings)

    async def check_connection(self, team: str, label: str) -> None:
        """After its deadline, a team may connect only the version that is in the ladder."""
        if self.is_open and all(v.label != label for v in self._tournament().versions_of(team)):
            await self._store.read(quotas.check_new_version, team, self._settings)

    async def accept(self, arrival: Arrival) -> int:
        """Store and queue an upload, and return its id."""
        async with self._accepting:
            self._check_open()
            await self._check_room()
            job = await self._store.write(uploads.add, arrival, self._game, self._settings)
            self.queue.add(job)
        return job.id

    async def use(self, upload_id: int, only_of: str | None) -> None:
        async with self.queue.entering:
            self._check_open()
            version = await self._store.write(
                uploads.use, upload_id, only_of, self._game, self._settings
            )
            await self._enter(version)

    async def finish_uploads(self) -> None:
        """Take no more uploads, and wait for the verdicts on those that were acknowledged."""
        async with self._accepting:
            self._is_closing = True
        await self.queue.wait_until_empty()

    async def record_places(self) -> None:
        """Keep the history of each agent's place, for its trend."""
        recorded: dict[int, int] = {}
        while True:
            commit = self._store.next_commit()
            now = await self._store.read(read_places, self.id)
            if changed := dict(now.items() - recorded.items()):
                await self._store.write(places.record, self.id, changed)
            recorded = now
            await asyncio.sleep(_PLACES_SECONDS)
            await commit.wait()

    def _check_open(self) -> None:
        if not self.is_open:
            raise WrongState(CLOSED)

    async def _check_room(self) -> None:
        room = await self._store.read(uploads.count_room, self.id)
        if room < _LITTLE_ROOM:
            log.warning("The ladder has room for %d more versions. %s", max(0, room), _NEW_LADDER)
        if room <= 0:
            most = limits.VERSIONS_PER_TOURNAMENT
            raise OverLimit(f"The ladder is full, at {most:,} versions. {_NEW_LADDER}")

    def _tournament(self) -> Tournament:
        tournament = self._referee.tournaments.get(self.id)
        if not tournament or not tournament.takes_latecomers:
            raise WrongState(CLOSED)
        return tournament

    async def _enter(self, version: Version) -> None:
        tournament = self._tournament()
        was_connected = any(not each.is_local for each in tournament.versions_of(version.agent))
        self._referee.dispatcher.cores.teams.add(version.agent)
        await self._referee.enter(tournament, [version])
        if was_connected:  # When it connects again, it is told why it no longer plays.
            self._referee.sessions.drop_streams(version.agent)
