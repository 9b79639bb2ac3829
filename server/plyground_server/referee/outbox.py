"""The events that wait to go down one stream."""

import asyncio
from collections import deque

from plyground.v1 import agents_pb2 as pb
from plyground_common.errors import Dropped, Refusal
from plyground_server.limits import UNREAD_EVENTS_PER_SLOT

_EVENTS_PER_FRAME = 256
_FRAME_BYTES = 2**20  # A quarter of what a gRPC client takes by default.


class Outbox:
    def __init__(self, slots: int) -> None:
        self._most = UNREAD_EVENTS_PER_SLOT * slots
        self._frames: deque[pb.PlayResponse] = deque()
        self._room = 0  # In the last of them.
        self._unread = 0
        self._has_news = asyncio.Event()
        self.sent = 0
        self.closed = asyncio.Event()
        self.refusal: Refusal | None = None  # What the stream is to end with.

    def add(self) -> pb.RefereeEvent:
        """A blank event, for the caller to fill in at once. That spares copying it."""
        if self._unread >= self._most:
            self.close(
                Dropped(f"The agent has stopped reading. The limit is {self._most:,} events.")
            )
            return pb.RefereeEvent()
        if not self._room:
            self._frames.append(pb.PlayResponse())
            self._room = _EVENTS_PER_FRAME
            self._has_news.set()
        self._room -= 1
        self._unread += 1
        self.sent += 1
        return self._frames[-1].events.add()

    def close(self, refusal: Refusal | None = None) -> None:
        self.refusal = self.refusal or refusal
        self.closed.set()
        self._has_news.set()

    async def next_frame(self) -> pb.PlayResponse | None:
        """What is waiting, as soon as anything is. None once it is closed and empty."""
        while not self._frames:
            if self.closed.is_set():
                return None
            self._has_news.clear()
            await self._has_news.wait()
        frame = self._frames.popleft()
        if not self._frames:
            self._room = 0
        while (size := len(frame.events)) > 1 and frame.ByteSize() > _FRAME_BYTES:
            self._frames.appendleft(pb.PlayResponse(events=frame.events[size // 2 :]))
            del frame.events[size // 2 :]
        self._unread -= size
        return frame
