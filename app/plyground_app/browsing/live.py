"""Asks the referee about matches in play, at a rate that does not depend on the visitors."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import TypeVar

from plyground_agents.transport.wire import Address, RefereeError
from plyground_app.browsing import limits
from plyground_app.reading.sources import open_referee
from plyground_server.results.matches import LiveMatch
from plyground_server.rpc.client import RefereeClient

T = TypeVar("T")

_TIMEOUT_SECONDS = 5


class LiveMatches:
    def __init__(self, referee_address: str | None) -> None:
        """With no referee, or one that has stopped, no match is in play."""
        self._address = referee_address
        self._one_at_a_time = asyncio.Lock()

    async def all(self) -> list[LiveMatch]:
        return await self._call(RefereeClient.live_matches) or []

    async def find(self, id: int) -> LiveMatch | None:
        return await self._call(lambda referee: referee.live_match(id))

    async def _call(self, request: Callable[[RefereeClient], T]) -> T | None:
        def send(address: str) -> T | None:
            with contextlib.suppress(RefereeError), open_referee(Address(address)) as referee:
                referee.timeout = _TIMEOUT_SECONDS
                return request(referee)
            return None

        if not self._address:
            return None
        async with self._one_at_a_time:
            await asyncio.sleep(limits.SECONDS_BETWEEN_REFEREE_CALLS)
            return await asyncio.to_thread(send, self._address)
