"""One agent's stream, from its Hello to its end."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Sequence

import grpc

from plyground.v1 import agents_pb2 as pb
from plyground.v1 import match_pb2
from plyground_common.errors import OverLimit, Refusal
from plyground_games.outcomes import Reason, SearchReport
from plyground_server import limits
from plyground_server.referee.missed_results import send_missed_results
from plyground_server.referee.referee import Referee
from plyground_server.referee.session import AgentSession, LaunchedSession
from plyground_server.referee.welcomes import welcome_for
from plyground_server.rpc.access import Context
from plyground_server.rpc.outbox import Outbox

log = logging.getLogger(__name__)

Frames = AsyncIterator[pb.PlayRequest]

_FLUSH_SECONDS = 0.5  # For the last frames of a stream that is ending.
_INQUIRIES_PER_SLOT = 4
_HELLO_FIRST = "A stream begins with one Hello, and has no other."


async def read_hello(frames: Frames) -> tuple[pb.Hello, Sequence[pb.AgentEvent]]:
    """Return a stream's Hello, and the events that follow it in the same frame."""
    try:
        async with asyncio.timeout(limits.HELLO_SECONDS):
            frame = await anext(frames, None)
    except TimeoutError:
        raise Refusal(f"No Hello came within {limits.HELLO_SECONDS} seconds.") from None
    if not frame or not frame.events or not frame.events[0].HasField("hello"):
        raise Refusal(_HELLO_FIRST)
    return frame.events[0].hello, frame.events[1 : limits.UNASKED_EVENTS + 2]


class Stream:
    def __init__(self, referee: Referee, session: AgentSession) -> None:
        self._referee = referee
        self._session = session
        self._outbox = Outbox(session.slots)
        self._inquiry: asyncio.Task[None] | None = None  # Sends missed results, once per stream.
        # How many more events the agent may send. Grows with time, and with each event sent.
        self._events_allowed = float(limits.UNASKED_EVENTS)
        self._sent_at_refill = 0
        self._refilled_at = time.monotonic()

    async def serve(self, first: Sequence[pb.AgentEvent], frames: Frames, context: Context) -> None:
        sessions, session, outbox = self._referee.sessions, self._session, self._outbox
        sessions.connect(
            session, outbox, welcome_for(session.version, self._referee.tournaments.values())
        )
        self._referee.wake()
        reader = asyncio.create_task(self._read(first, frames))
        # Overlapping writes lose messages, so a stream has one writer.
        writer = asyncio.create_task(self._write(context))
        try:
            await outbox.closed.wait()
            sessions.disconnect(session, outbox)
            await asyncio.wait([writer], timeout=_FLUSH_SECONDS)
        finally:
            sessions.disconnect(session, outbox)
            reader.cancel()
            writer.cancel()
            if self._inquiry:
                self._inquiry.cancel()
        if outbox.refusal:
            log.info("Ended a stream of %s. %s", session.version, outbox.refusal)
            raise outbox.refusal

    async def _read(self, first: Sequence[pb.AgentEvent], frames: Frames) -> None:
        try:
            self._deliver(first)
            async for frame in frames:
                if self._session.connection is not self._outbox:
                    break
                self._deliver(frame.events)
        except Refusal as refusal:
            self._outbox.close(refusal)
        finally:
            self._outbox.close()

    def _deliver(self, events: Sequence[pb.AgentEvent]) -> None:
        """Pass each event to its match. An event for another agent's match is ignored."""
        self._limit_event_rate(max(1, len(events)))  # An empty frame counts as one event.
        session, arrived = self._session, self._referee.clock.now()
        for event in events:
            kind = event.WhichOneof("event")
            if kind == "reply":
                reply = event.reply
                if running := session.matches.get(reply.match_id):
                    report = _read_report(reply.report) if reply.HasField("report") else None
                    running.reply(session, reply.turn, reply.move, report, arrived)
            elif kind == "hello":
                raise Refusal(_HELLO_FIRST)
            elif kind == "inquiry":
                self._start_inquiry(event.inquiry)
            elif kind:
                self._deliver_to_match(kind, event)

    def _deliver_to_match(self, kind: str, event: pb.AgentEvent) -> None:
        session = self._session
        running = session.matches.get(getattr(event, kind).match_id)
        if running is None:
            return
        match kind:
            case "ready":
                running.ready(session, event.ready.wants_movers)
            case "resign":
                running.forfeit(session, Reason.RESIGNED, "resigned")
            case "crash":
                running.forfeit(session, Reason.CRASH, "raised an error", event.crash.traceback)
            case "done" if isinstance(session, LaunchedSession):
                session.match_process_exited.set()

    def _start_inquiry(self, inquiry: pb.Inquiry) -> None:
        if not self._inquiry:
            ids = inquiry.match_ids[: _INQUIRIES_PER_SLOT * self._session.slots]
            answering = send_missed_results(self._referee, self._session, ids)
            self._inquiry = asyncio.create_task(answering)

    def _limit_event_rate(self, received: int) -> None:
        now, sent = time.monotonic(), self._outbox.events_sent
        earned = (now - self._refilled_at) * limits.UNASKED_EVENTS_PER_SECOND
        earned += sent - self._sent_at_refill
        self._events_allowed = min(self._events_allowed + earned, limits.UNASKED_EVENTS) - received
        self._sent_at_refill, self._refilled_at = sent, now
        if self._events_allowed < 0:
            raise OverLimit(
                f"The limit on events that answer nothing is {limits.UNASKED_EVENTS:,} at once, "
                f"and {limits.UNASKED_EVENTS_PER_SECOND} a second. Send one reply for each turn."
            )

    async def _write(self, context: Context) -> None:
        try:
            while frame := await self._outbox.next_frame():
                await context.write(frame)
        except (grpc.aio.BaseError, grpc.RpcError, asyncio.InvalidStateError):
            pass  # The stream is gone. The session decides what that means for its matches.
        finally:
            self._outbox.close()


def _read_report(report: match_pb2.SearchReport) -> SearchReport:
    # JSON has no infinity or NaN, so such a value counts as not reported.
    has_value = report.HasField("value") and math.isfinite(report.value)
    value = report.value if has_value else None
    return SearchReport(value, report.depth, report.nodes, report.cut_short)
