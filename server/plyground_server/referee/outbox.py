"""The events that wait to go down one stream."""

import asyncio

from plyground.v1 import agents_pb2 as pb
from plyground_server.errors import Refusal

_EVENTS_PER_FRAME = 256


class Outbox:
    def __init__(self) -> None:
        self._events: list[pb.RefereeEvent] = []
        self._has_news = asyncio.Event()
        self.closed = asyncio.Event()
        self.refusal: Refusal | None = None  # What the stream is to end with.

    def put(self, event: pb.RefereeEvent) -> None:
        self._events.append(event)
        self._has_news.set()

    def close(self, refusal: Refusal | None = None) -> None:
        self.refusal = self.refusal or refusal
        self.closed.set()
        self._has_news.set()

    async def next_frame(self) -> pb.PlayResponse | None:
        """All that is waiting, as soon as anything is. None once it is closed and empty."""
        while not self._events:
            if self.closed.is_set():
                return None
            self._has_news.clear()
            await self._has_news.wait()
        frame = pb.PlayResponse(events=self._events[:_EVENTS_PER_FRAME])
        del self._events[:_EVENTS_PER_FRAME]
        return frame
