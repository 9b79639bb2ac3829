"""What a referee offers its teams: with uploads, a hosted ladder and challenges."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from plyground_common.errors import WrongState
from plyground_server.identity import Pseudonyms
from plyground_server.referee.referee import Referee
from plyground_server.settings import count_cores
from plyground_server.tasks import Tasks
from plyground_server.team_settings import TeamSettings
from plyground_server.teams import members
from plyground_server.teams.challenges import Challenges
from plyground_server.teams.ladder import CLOSED, HostedLadder
from plyground_server.teams.queue import Examiner

NO_UPLOADS = "This referee takes no uploads. Connect your agent with `plyground agent`."


class TeamHosting:
    def __init__(
        self, referee: Referee, tasks: Tasks, settings: TeamSettings, pseudonyms: Pseudonyms
    ) -> None:
        self.settings = settings
        self.challenges = Challenges(referee, settings, pseudonyms)
        self._referee = referee
        self._tasks = tasks
        self._ladder: HostedLadder | None = None
        self._has_ladder = asyncio.Event()

    @contextlib.asynccontextmanager
    async def running_ladder(
        self, id: int, game: str, examiner: Examiner
    ) -> AsyncIterator[HostedLadder]:
        """Take uploads for a tournament during the block. Calls that need it wait for this.

        Earlier uploads are entered only if they were checked for the same `game`.
        """
        await self.challenges.cancel_stranded()
        self._ladder = ladder = HostedLadder(self._referee, id, game, self.settings, examiner)
        await ladder.restore()
        # With only one worker, a slow build would hold up every other team.
        workers = (ladder.queue.work() for _ in range(max(2, count_cores() // 2)))
        running = list(map(self._tasks.start, [*workers, ladder.record_places()]))
        self._has_ladder.set()
        try:
            yield ladder
        finally:
            for task in running:
                task.cancel()
            await asyncio.wait(running)

    async def ladder(self) -> HostedLadder | None:
        if self.settings.uploads:
            await self._has_ladder.wait()
        return self._ladder

    async def require_ladder(self) -> HostedLadder:
        if ladder := await self.ladder():
            return ladder
        raise WrongState(NO_UPLOADS)

    async def check_not_closed(self) -> None:
        """Partners share a mark, so once the ladder has closed only the admin changes a team."""
        if (ladder := await self.ladder()) and not ladder.is_open:
            raise WrongState(CLOSED)

    async def ladder_id(self) -> int:
        """Without uploads it is 0, which means the latest tournament."""
        ladder = await self.ladder()
        return ladder.id if ladder else 0

    async def close(self, tournament_id: int) -> None:
        """Close a tournament. The ladder first takes in every upload that it has acknowledged."""
        ladder = await self.ladder()
        if ladder and ladder.id == tournament_id:
            await ladder.finish_uploads()
        await self._referee.close(tournament_id)

    async def update(
        self, team: str, overrides: members.Overrides, is_withdrawn: bool | None
    ) -> None:
        is_let_back = is_withdrawn is False
        await self._referee.store.write(members.override, team, overrides, is_let_back=is_let_back)
        if is_withdrawn:
            await self._referee.withdraw(team)
        elif is_let_back:
            await self.enter_again()

    async def enter_again(self) -> None:
        """Call this once a withdrawal is undone."""
        if ladder := await self.ladder():
            await ladder.enter_current_versions()
