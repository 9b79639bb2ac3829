"""AgentService: registration, and the streams on which matches are played."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Iterable

import grpc

from plyground.v1 import agents_pb2 as pb
from plyground.v1.agents_pb2_grpc import AgentServiceServicer
from plyground_server.errors import Refusal, Unauthenticated
from plyground_server.identity import LOCAL_PREFIX, checked_name, hash_token
from plyground_server.records import Reason
from plyground_server.referee import accounts
from plyground_server.referee.client import Client
from plyground_server.referee.outbox import Outbox
from plyground_server.referee.referee import Referee
from plyground_server.rpc.access import Access, Context, bearer_token, refusals
from plyground_server.settings import MAX_SLOTS
from plyground_server.store import agents

_HELLO_SECONDS = 30
_FLUSH_SECONDS = 0.5  # For the last frames of a stream that is ending.
_HELLO_FIRST = "A stream begins with one Hello, and has no other."


class AgentService(AgentServiceServicer):
    def __init__(self, referee: Referee, access: Access) -> None:
        self._referee = referee
        self._access = access

    async def Register(self, request: pb.RegisterRequest, context: Context) -> pb.RegisterResponse:
        async with refusals(context):
            self._access.check_remote_agents()
            name = checked_name(request.name)
            if not re.fullmatch(r"[!-~]{16,200}", request.token):
                raise Refusal("A token is 16 to 200 printable ASCII characters, without spaces.")
            store, token_hash = self._referee.store, hash_token(request.token)
            if await store.read(agents.name_of_token, token_hash) != name:
                self._access.check_join_code(request.join_code)
                self._referee.check_remote_name(name)
                await store.write(
                    agents.register, name, token_hash, is_shared=bool(self._access.join_code)
                )
            return pb.RegisterResponse(name=name)

    async def RotateToken(
        self, request: pb.RotateTokenRequest, context: Context
    ) -> pb.RotateTokenResponse:
        async with refusals(context):
            self._access.check_admin(context)
            token = await asyncio.shield(accounts.rotate_token(self._referee, request.name))
            return pb.RotateTokenResponse(token=token)

    async def WithdrawAgent(
        self, request: pb.WithdrawAgentRequest, context: Context
    ) -> pb.WithdrawAgentResponse:
        async with refusals(context):
            self._access.check_admin(context)
            left = await asyncio.shield(accounts.withdraw(self._referee, request.name))
            return pb.WithdrawAgentResponse(tournament_ids=left)

    # The stubs know only handlers that yield, though gRPC also takes those that write.
    async def Play(  # type: ignore[override]
        self, frames: AsyncIterator[pb.PlayRequest], context: Context
    ) -> None:
        async with refusals(context):
            token = bearer_token(context, "the agent's token")
            client = self._referee.roster.launcher.client_for(token)
            if not client:
                await self._registered_name(token)
            hello, rest = await _read_hello(frames)
            client = client or await self._admit(token, hello)

            outbox = Outbox()
            self._referee.roster.attach(client, outbox)
            self._referee.wake()
            reader = asyncio.create_task(_read(rest, frames, client, outbox))
            # Overlapping writes lose messages, so a stream has one writer.
            writer = asyncio.create_task(_write(outbox, context))
            try:
                await outbox.closed.wait()
                self._referee.roster.detach(client, outbox)
                await asyncio.wait([writer], timeout=_FLUSH_SECONDS)
            finally:
                self._referee.roster.detach(client, outbox)
                reader.cancel()
                writer.cancel()
            if outbox.refusal:
                raise outbox.refusal

    async def _registered_name(self, token: str) -> str:
        self._access.check_remote_agents()
        name = await self._referee.store.read(agents.name_of_token, hash_token(token))
        if name is None:
            raise Unauthenticated("No agent has that token. Call Register first.")
        return name

    async def _admit(self, token: str, hello: pb.Hello) -> Client:
        label = checked_name(hello.version or "1", "A version")
        if label.startswith(LOCAL_PREFIX):
            raise Refusal(f"Only a version that the referee starts may begin {LOCAL_PREFIX!r}.")
        if hello.slots > MAX_SLOTS:
            raise Refusal(f"slots may be at most {MAX_SLOTS}, not {hello.slots}.")
        games = [checked_name(game, "A game's name").partition(":")[0] for game in hello.games]
        name = await self._registered_name(token)
        # The field and the database must change together, even if the caller goes meanwhile.
        version = await asyncio.shield(self._referee.admit(name, label, games))
        await self._registered_name(token)  # The admin may have revoked it during that wait.
        return self._referee.roster.remote_client(version, hello.slots or 1, hello.process_id)


async def _read_hello(
    frames: AsyncIterator[pb.PlayRequest],
) -> tuple[pb.Hello, list[pb.AgentEvent]]:
    """The Hello, and the events behind it in its frame."""
    try:
        async with asyncio.timeout(_HELLO_SECONDS):
            frame = await anext(frames, None)
    except TimeoutError:
        raise Refusal(f"No Hello came within {_HELLO_SECONDS} seconds.") from None
    if not frame or not frame.events or not frame.events[0].HasField("hello"):
        raise Refusal(_HELLO_FIRST)
    return frame.events[0].hello, frame.events[1:]


async def _read(
    first: list[pb.AgentEvent],
    frames: AsyncIterator[pb.PlayRequest],
    client: Client,
    outbox: Outbox,
) -> None:
    try:
        _deliver(first, client)
        async for frame in frames:
            if client.outbox is not outbox:
                break
            _deliver(frame.events, client)
    except Refusal as refusal:
        outbox.close(refusal)
    finally:
        outbox.close()


def _deliver(events: Iterable[pb.AgentEvent], client: Client) -> None:
    """A client reaches only its own tables, so it cannot move in another's match."""
    arrived, tables = time.monotonic(), client.tables
    for event in events:
        match event.WhichOneof("event"):
            case "reply" if table := tables.get(event.reply.match_id):
                table.reply(client, event.reply, arrived)
            case "ready" if table := tables.get(event.ready.match_id):
                table.ready(client)
            case "resign" if table := tables.get(event.resign.match_id):
                table.forfeit(client, Reason.RESIGNED, "resigned")
            case "crash" if table := tables.get(event.crash.match_id):
                table.forfeit(client, Reason.CRASH, "raised an error", event.crash.traceback)
            case "hello":
                raise Refusal(_HELLO_FIRST)


async def _write(outbox: Outbox, context: Context) -> None:
    try:
        while frame := await outbox.next_frame():
            await context.write(frame)
    except (grpc.aio.BaseError, grpc.RpcError, asyncio.InvalidStateError):
        pass  # The stream is gone, which is for the roster to judge.
    finally:
        outbox.close()
