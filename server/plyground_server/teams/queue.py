"""Takes each stored upload to its verdict: has it examined, and enters it if it passes."""

import asyncio
import contextlib
import logging
import weakref
from collections import OrderedDict, deque
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import NamedTuple, Protocol

from plyground_common.errors import Refusal
from plyground_common.wording import brief, printable
from plyground_server.identity import LaunchableCode, Version
from plyground_server.records import UploadState
from plyground_server.referee.referee import Referee
from plyground_server.store import uploads
from plyground_server.store.uploads import Job
from plyground_server.team_settings import TeamSettings

log = logging.getLogger(__name__)

_ATTEMPTS = 3  # At one upload, if this machine keeps failing.
_RETRY_SECONDS = 1.0
_LONGEST_REPORT = 40_000
_OUR_FAULT = "The server failed while checking this upload, through no fault of yours. Try again."

NoteState = Callable[[UploadState], Awaitable[None]]


class Passed(NamedTuple):
    code: LaunchableCode
    notes: str


class Examiner(Protocol):
    async def examine(self, job: Job, content: bytes, note_state: NoteState) -> Passed:
        """Unpack, build and check an upload. Raise a `Refusal` with the report if it fails."""


class UploadQueue:
    """Teams take turns, and each has one upload examined at a time, so none can hold up another."""

    def __init__(
        self,
        referee: Referee,
        settings: TeamSettings,
        examiner: Examiner,
        enter: Callable[[Version], Awaitable[None]],
    ) -> None:
        self.entering = asyncio.Lock()  # Held while a team's current upload changes.
        self._referee = referee
        self._store = referee.store
        self._settings = settings
        self._examiner = examiner
        self._enter = enter
        self._waiting = OrderedDict[str, deque[Job]]()  # By team, in the order of their turns.
        self._busy_teams: set[str] = set()
        self._has_changed = asyncio.Event()
        self._changes = weakref.WeakValueDictionary[int, asyncio.Event]()

    def add(self, job: Job) -> None:
        self._waiting.setdefault(job.team, deque()).append(job)
        self._has_changed.set()

    def next_change(self, upload_id: int) -> asyncio.Event:
        """An event that the upload's next state sets. Get it before reading the upload."""
        return self._changes.setdefault(upload_id, asyncio.Event())

    async def wait_until_empty(self) -> None:
        while self._waiting:
            await self._wait_for_change()

    async def work(self) -> None:
        """Examine one upload after another. Run this once for each that may be examined at once."""
        while True:
            async with self._next_job() as job:
                with self._referee.dispatcher.cores.examining(job.team):
                    await self._judge(job)
                self._referee.wake()

    @contextlib.asynccontextmanager
    async def _next_job(self) -> AsyncIterator[Job]:
        while not (free := [team for team in self._waiting if team not in self._busy_teams]):
            await self._wait_for_change()
        team = free[0]
        self._busy_teams.add(team)
        yield self._waiting[team].popleft()
        self._busy_teams.remove(team)
        self._waiting.move_to_end(team)
        if not self._waiting[team]:
            del self._waiting[team]
        self._has_changed.set()

    async def _wait_for_change(self) -> None:
        self._has_changed.clear()
        await self._has_changed.wait()

    async def _judge(self, job: Job) -> None:
        for _ in range(_ATTEMPTS):
            try:
                return await self._examine_and_enter(job)
            except Refusal as refusal:
                return await self._note_state(job, UploadState.FAILED, str(refusal))
            except Exception as error:  # No upload may stop the ladder.
                log.warning("Upload %d could not be checked: %r", job.id, error)
                await asyncio.sleep(_RETRY_SECONDS)
        return await self._note_state(job, UploadState.FAILED, _OUR_FAULT)

    async def _examine_and_enter(self, job: Job) -> None:
        content = await self._store.read(uploads.content, job.id)
        passed = await self._examiner.examine(job, content, partial(self._note_state, job))
        version = await self._store.write(uploads.add_version, job.id, passed.code, self._settings)
        async with self.entering:
            await self._enter(version)
            await self._note_state(job, UploadState.ENTERED, passed.notes)

    async def _note_state(self, job: Job, state: UploadState, report: str = "") -> None:
        report = brief(printable(report), _LONGEST_REPORT)
        await self._store.write(uploads.set_state, job.id, state, report)
        if state.is_final:
            log.info("Upload %d, from %s: %s.", job.id, job.team, state)
        if change := self._changes.pop(job.id, None):
            change.set()
