"""Uploads and downloads. They go through temporary files, and have longer deadlines."""

import asyncio
import os
import tempfile
import time
from collections.abc import AsyncIterator
from functools import partial
from typing import IO, Annotated
from urllib.parse import quote

from fastapi import Depends, Request
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect

from plyground_common.errors import Denied, OverLimit, Refusal
from plyground_common.wording import size_in_words
from plyground_server.http_connections import TimedConnection
from plyground_web import limits
from plyground_web.accounts.visitors import AccountsParam, VisitorParam

_DEADLINE = "transfer_deadline"  # A key of a request's state, in monotonic time.
_CHUNK_BYTES = 64 * 2**10


class TransferConnection(TimedConnection):
    """A connection whose usual deadlines are suspended during a signed-in person's transfer."""

    def _check_deadlines(self) -> None:
        now = time.monotonic()
        if self.scope and now < self.scope["state"].get(_DEADLINE, 0):
            self._idle_since = self._drained_at = now
        super()._check_deadlines()


async def _transfer_file(
    request: Request, accounts: AccountsParam, visitor: VisitorParam
) -> AsyncIterator[IO[bytes]]:
    """A temporary file, which lasts until the response has been sent."""
    if visitor.person and not visitor.person.team:
        raise Denied("You are in no team yet. Name one, or accept an invitation.")
    team = visitor.person.team if visitor.person else ""
    async with accounts.team_transfers.holding(team), accounts.transfers.holding():
        request.state[_DEADLINE] = time.monotonic() + limits.TRANSFER_SECONDS
        try:
            with tempfile.TemporaryFile() as file:
                yield file
        finally:
            del request.state[_DEADLINE]


TransferFile = Annotated[IO[bytes], Depends(_transfer_file)]


async def receive_body(request: Request, file: IO[bytes], most_bytes: int) -> None:
    parts = request.stream()
    try:
        while part := await asyncio.wait_for(anext(parts), limits.STALL_SECONDS):
            if file.tell() + len(part) > most_bytes:
                raise OverLimit(f"The limit is {size_in_words(most_bytes)} for an upload.")
            file.write(part)
        file.flush()
    except (TimeoutError, ClientDisconnect):
        raise Refusal("The upload stopped before its end. Send it again.") from None
    except OSError as error:
        raise OverLimit(f"The server cannot keep the upload: {error.strerror}.") from None


def attachment(file: IO[bytes], name: str) -> StreamingResponse:
    """A download, which a browser saves and never shows."""
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "content-length": str(file.seek(0, os.SEEK_END)),
    }
    file.seek(0)
    chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
    return StreamingResponse(chunks, headers=headers, media_type="application/octet-stream")
