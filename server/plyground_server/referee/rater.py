"""Keeps the stored ratings close behind the matches."""

import asyncio
import time

from plyground_server.store import ratings
from plyground_server.store.threads import Store

_LEAST_PAUSE_SECONDS = 1.0
_PAUSE_PER_SECOND_OF_WORK = 4  # So that a large field's fits take a fifth of a core at most.


class Rater:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._one_at_a_time = asyncio.Lock()

    async def run(self) -> None:
        while True:
            change, began = self._store.next_commit(), time.monotonic()
            await self.catch_up()
            work = time.monotonic() - began
            await asyncio.sleep(max(_LEAST_PAUSE_SECONDS, _PAUSE_PER_SECOND_OF_WORK * work))
            await change.wait()

    async def catch_up(self) -> None:
        async with self._one_at_a_time:
            for tournament_id in await self._store.read(ratings.stale_tournaments):
                fitted = await self._store.read(ratings.refit, tournament_id)
                await self._store.write(ratings.save, fitted)
