"""Calls the referee for the people who use the pages, each with their own token."""

import asyncio
import re
import secrets
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import IO, Concatenate, ParamSpec, TypeVar

from async_lru import alru_cache

from plyground_agents.transport.wire import Address, RefereeError
from plyground_app.browsing import limits
from plyground_app.reading.sources import open_teams
from plyground_app.submissions.class_zip import write_class_zip
from plyground_common.errors import Denied, Taken, Unauthenticated
from plyground_server.limits import AtOnce
from plyground_server.results.teams import Person, Upload
from plyground_server.rpc.team_client import TeamClient as TeamClient

P = ParamSpec("P")
T = TypeVar("T")

_UNKNOWN = "That link or code is wrong, or has been replaced. The admin can give you a new one."


class TeamCalls:
    """The referee decides what each token may do. A call that it refuses raises `RefereeError`."""

    def __init__(self, address: str) -> None:
        self._address = Address(address, plaintext=True)
        self._waiting = AtOnce(limits.WAITING_TEAM_CALLS, "calls to the referee")
        self._call_threads = ThreadPoolExecutor(limits.TEAM_CALL_THREADS, "team-call")
        self._file_threads = ThreadPoolExecutor(limits.FILES_IN_MEMORY, "team-file")
        self._class_thread = ThreadPoolExecutor(1, "class-zip")
        self.recent_caller = alru_cache(4096, ttl=limits.TOKEN_CACHE_SECONDS)(self.caller)

    async def call(
        self,
        token: str,
        method: Callable[Concatenate[TeamClient, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        async with self._waiting.holding():
            return await self._run(self._call_threads, token, lambda c: method(c, *args, **kwargs))

    async def caller(self, token: str) -> Person | None:
        """The person who holds a token, or None for the admin."""
        if not re.fullmatch(r"[ -~]{1,1000}", token):
            raise Unauthenticated(_UNKNOWN)
        try:
            return await self.call(token, TeamClient.caller)
        except RefereeError as error:
            if error.status == Unauthenticated.status:
                raise Unauthenticated(_UNKNOWN) from None
            raise

    async def create_team(self, token: str, name: str, join_code: str = "") -> None:
        """The referee's own refusals name commands and fields, so two of them are reworded."""
        try:
            await self.call(token, TeamClient.register, name.strip(), token, join_code)
        except RefereeError as error:
            if error.status == Taken.status:
                raise Taken(
                    "That name is taken. Choose another, or ask for an invitation."
                ) from None
            if error.status == Denied.status and "join code" in str(error):
                raise Denied("That join code is wrong. Ask whoever runs this server.") from None
            raise

    async def upload(self, token: str, id: int) -> Upload:
        """An upload as it is now."""
        return await self.call(token, lambda client: next(client.watch_upload(id)))

    async def send_upload(self, token: str, file_name: str, file: IO[bytes]) -> Upload:
        def send(client: TeamClient) -> Upload:
            file.seek(0)
            return client.create_upload(file_name, file.read())

        return await self._run(self._file_threads, token, send)

    async def write_code(self, token: str, upload_id: int, file: IO[bytes]) -> None:
        await self._run(self._file_threads, token, lambda c: file.write(c.download(upload_id)))

    async def write_class_zip(self, token: str, file: IO[bytes]) -> None:
        """This takes long, so it has a thread of its own, and holds up no upload."""
        await self._run(self._class_thread, token, lambda client: write_class_zip(client, file))

    async def _run(self, threads: Executor, token: str, use: Callable[[TeamClient], T]) -> T:
        def run() -> T:
            with open_teams(self._address, token) as client:
                return use(client)

        return await asyncio.get_running_loop().run_in_executor(threads, run)


def new_token() -> str:
    return secrets.token_hex(16)
