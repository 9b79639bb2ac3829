"""The calls of TeamService that carry code, and its verdicts."""

import asyncio
import contextlib
import re
import tempfile
from collections.abc import AsyncIterator, Coroutine
from datetime import UTC, datetime
from typing import IO, Any

from plyground.v1 import teams_pb2 as pb
from plyground.v1.teams_pb2_grpc import TeamServiceServicer
from plyground_common.errors import OverLimit, Refusal
from plyground_common.wording import brief
from plyground_server import limits
from plyground_server.queries.people import read_upload, read_uploads
from plyground_server.referee.referee import Referee
from plyground_server.results.teams import Upload
from plyground_server.rpc.access import Access, Context, refusals
from plyground_server.rpc.reading import ReadingService
from plyground_server.rpc.team_messages import CHUNK_BYTES, as_fields
from plyground_server.store import uploads
from plyground_server.teams.hosting import TeamHosting

Parts = AsyncIterator[pb.CreateUploadRequest]

_FILE_NAME = re.compile(r"[^./\\][^/\\]*\.(py|zip|tar|tgz|tar\.gz)", re.IGNORECASE)
_LONGEST_FILE_NAME = 200  # In bytes, since a file of this name is written.
_QUEUE_SECONDS = 3.0  # Between reports of a place in the queue. Those far back get fewer.


class UploadCalls(ReadingService, TeamServiceServicer):
    def __init__(self, referee: Referee, access: Access, teams: TeamHosting) -> None:
        super().__init__(referee, access)
        self._teams = teams
        self._settings = teams.settings
        self._transfers = limits.AtOnce(limits.TRANSFERS_PER_TEAM, "transfers of one team")
        self._watchers = limits.AtOnce(limits.WATCHERS_PER_TEAM, "watchers of one team's uploads")

    async def CreateUpload(self, parts: Parts, context: Context) -> pb.CreateUploadResponse:
        async with refusals(context):
            team, ladder = await self.team_meant(context), await self._teams.require_ladder()
            async with self._transfers.holding(team):
                # On disk, so that a whole class can upload at once in little memory.
                with tempfile.TemporaryFile() as file:
                    async with _in_time():
                        header = await _read_header(parts)
                        await ladder.check_upload(team, header.size)
                        await _read_data(parts, header.size, file)
                    arrival = uploads.Arrival(team, header.file_name, file, datetime.now(UTC))
                    id = await _to_its_end(ladder.accept(arrival))
            # Not with clients' queries, which could delay or refuse this answer.
            upload = await self._store.read(read_upload, id, team, self._settings.time_zone)
            return pb.CreateUploadResponse(upload=as_fields(upload))

    async def ListUploads(
        self, request: pb.ListUploadsRequest, context: Context
    ) -> pb.ListUploadsResponse:
        async with refusals(context):
            team = await self.team_meant(context, request.team)
        found = await self.answer(context, read_uploads, team, self._settings.time_zone)
        return pb.ListUploadsResponse(uploads=as_fields(found))

    async def WatchUpload(
        self, request: pb.WatchUploadRequest, context: Context
    ) -> AsyncIterator[pb.WatchUploadResponse]:
        async with refusals(context):
            only_of, sent = await self.own_team(context), None
            ladder = await self._teams.ladder()
            async with self._watchers.holding(only_of or ""):
                while True:
                    change = ladder.queue.next_change(request.id) if ladder else asyncio.Event()
                    upload = await self._read(request.id, only_of)
                    if upload != sent:
                        yield pb.WatchUploadResponse(upload=as_fields(upload))
                    if upload.state.is_final:
                        return
                    sent = upload
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(change.wait(), _QUEUE_SECONDS + upload.ahead / 2)

    async def DownloadUpload(
        self, request: pb.DownloadUploadRequest, context: Context
    ) -> AsyncIterator[pb.DownloadUploadResponse]:
        async with refusals(context):
            only_of = await self.own_team(context)
            async with self._transfers.holding(only_of or ""):
                code = await self._store.read_for_client(
                    uploads.code, request.id, only_of, as_built=request.as_built
                )
                for start in range(0, len(code), CHUNK_BYTES):
                    yield pb.DownloadUploadResponse(data=code[start : start + CHUNK_BYTES])

    async def UseUpload(
        self, request: pb.UseUploadRequest, context: Context
    ) -> pb.UseUploadResponse:
        async with refusals(context):
            only_of, ladder = await self.own_team(context), await self._teams.require_ladder()
            await asyncio.shield(ladder.use(request.id, only_of))
            return pb.UseUploadResponse(upload=as_fields(await self._read(request.id, only_of)))

    async def _read(self, id: int, only_of: str | None) -> Upload:
        return await self._store.read_for_client(read_upload, id, only_of, self._settings.time_zone)


async def _to_its_end(accepting: Coroutine[Any, Any, int]) -> int:
    """If the caller leaves, go on until the upload is stored and queued, with its file open."""
    task = asyncio.create_task(accepting)
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.gather(task, return_exceptions=True)


@contextlib.asynccontextmanager
async def _in_time() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(limits.UPLOAD_SECONDS):
            yield
    except TimeoutError:
        raise OverLimit(f"The limit is {limits.UPLOAD_SECONDS} s to send an upload.") from None


async def _read_header(parts: Parts) -> pb.UploadHeader:
    first = await anext(parts, None)
    if first is None or not first.HasField("header"):
        raise Refusal("An upload must begin with its header.")
    name = first.header.file_name
    if len(name.encode()) > _LONGEST_FILE_NAME:
        raise Refusal(f"A file's name may have {_LONGEST_FILE_NAME} bytes. Rename the file.")
    if not (_FILE_NAME.fullmatch(name) and name.isprintable()):
        raise Refusal(
            f"Upload a .py file, or a .zip or .tar.gz of the agent's folder, not {brief(name)!r}."
        )
    if not first.header.size:
        raise Refusal(f"{name} is empty.")
    return first.header


async def _read_data(parts: Parts, size: int, file: IO[bytes]) -> None:
    received = 0
    async for part in parts:
        received += len(part.data)
        if not part.data or received > size:
            raise Refusal(f"After its header, an upload must have {size:,} bytes and nothing else.")
        try:
            file.write(part.data)
            file.flush()
        except OSError as error:
            raise OverLimit(f"The referee cannot keep the upload: {error.strerror}.") from None
    if received < size:
        raise Refusal(f"Only {received:,} of the upload's {size:,} bytes arrived. Send it again.")
