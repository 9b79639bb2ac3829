"""One agent's stream, from its Hello to its end."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence

import grpc

from plyground.v1 import agents_pb2 as pb
from plyground_common.errors import OverLimit, Refusal
from plyground_games.outcomes import Reason
from plyground_server import limits
from plyground_server.referee.client import Client
from plyground_server.referee.inquiries import answer_inquiry
from plyground_server.referee.outbox import Outbox
from plyground_server.referee.referee import Referee
from plyground_server.rpc.access import Context

log = logging.getLogger(__name__)

Frames = AsyncIterator[pb.PlayRequest]

_FLUSH_SECONDS = 0.5  # For the last frames of a stream that is ending.
_INQUIRIES_PER_SLOT = 4
_HELLO_FIRST = "A stream begins with one Hello, and has no other."


async def read_hello(frames: Frames) -> tuple[pb.Hello, Sequence[pb.AgentEvent]]:
    """The Hello, and the events behind it in its frame."""
    try:
        async with asyncio.timeout(limits.HELLO_SECONDS):
            frame = await anext(frames, None)
    except TimeoutError:
        raise Refusal(f"No Hello came within {limits.HELLO_SECONDS} seconds.") from None
    if not frame or not frame.events or not frame.events[0].HasField("hello"):
        raise Refusal(_HELLO_FIRST)
    return frame.events[0].hello, frame.events[1 : limits.UNASKED_EVENTS + 2]


class Stream:
    def __init__(self, referee: Referee, client: Client) -> None:
        self._referee = referee
        self._client = client
        self._outbox = Outbox(client.slots)
        self._inquiry: asyncio.Task[None] | None = None  # A stream may make one.
        # Each event that we send earns the agent one of its own, and so does a little time.
        self._credit, self._credited, self._credited_at = float(limits.UNASKED_EVENTS), 0, 0.0

    async def serve(self, first: Sequence[pb.AgentEvent], frames: Frames, context: Context) -> None:
        roster, client, outbox = self._referee.roster, self._client, self._outbox
        entered = [t.id for t in self._referee.tournaments.values() if client.version in t.field]
        roster.attach(client, outbox, entered)
        self._referee.wake()
        reader = asyncio.create_task(self._read(first, frames))
        # Overlapping writes lose messages, so a stream has one writer.
        writer = asyncio.create_task(self._write(context))
        try:
            await outbox.closed.wait()
            roster.detach(client, outbox)
            await asyncio.wait([writer], timeout=_FLUSH_SECONDS)
        finally:
            roster.detach(client, outbox)
            reader.cancel()
            writer.cancel()
            if self._inquiry:
                self._inquiry.cancel()
        if outbox.refusal:
            log.info("Ended a stream of %s. %s", client.version, outbox.refusal)
            raise outbox.refusal

    async def _read(self, first: Sequence[pb.AgentEvent], frames: Frames) -> None:
        try:
            self._deliver(first)
            async for frame in frames:
                if self._client.outbox is not self._outbox:
                    break
                self._deliver(frame.events)
        except Refusal as refusal:
            self._outbox.close(refusal)
        finally:
            self._outbox.close()

    def _deliver(self, events: Sequence[pb.AgentEvent]) -> None:
        """A client reaches only its own tables, so it cannot move in another's match."""
        self._spend(max(1, len(events)))
        client, arrived = self._client, self._referee.pulse.now()
        tables = client.tables
        for event in events:
            match event.WhichOneof("event"):
                case "reply" if table := tables.get((reply := event.reply).match_id):
                    table.reply(client, reply, arrived)
                case "ready" if table := tables.get(event.ready.match_id):
                    table.ready(client)
                case "resign" if table := tables.get(event.resign.match_id):
                    table.forfeit(client, Reason.RESIGNED, "resigned")
                case "crash" if table := tables.get(event.crash.match_id):
                    table.forfeit(client, Reason.CRASH, "raised an error", event.crash.traceback)
                case "done" if event.done.match_id in tables:
                    client.done.set()
                case "inquiry" if not self._inquiry:
                    ids = event.inquiry.match_ids[: _INQUIRIES_PER_SLOT * client.slots]
                    self._inquiry = asyncio.create_task(answer_inquiry(self._referee, client, ids))
                case "hello":
                    raise Refusal(_HELLO_FIRST)

    def _spend(self, events: int) -> None:
        now, sent = time.monotonic(), self._outbox.sent
        earned = (
            sent - self._credited + (now - self._credited_at) * limits.UNASKED_EVENTS_PER_SECOND
        )
        self._credit = min(self._credit + earned, limits.UNASKED_EVENTS) - events
        self._credited, self._credited_at = sent, now
        if self._credit < 0:
            raise OverLimit(
                f"The limit on events that answer nothing is {limits.UNASKED_EVENTS:,} at once, "
                f"and {limits.UNASKED_EVENTS_PER_SECOND} a second. Send one reply for each turn."
            )

    async def _write(self, context: Context) -> None:
        try:
            while frame := await self._outbox.next_frame():
                await context.write(frame)
        except (grpc.aio.BaseError, grpc.RpcError, asyncio.InvalidStateError):
            pass  # The stream is gone, which is for the roster to judge.
        finally:
            self._outbox.close()
