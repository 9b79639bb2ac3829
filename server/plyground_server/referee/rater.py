"""Refits the stored ratings in the background as matches are stored."""

import asyncio

from plyground_server.referee.clock import RefereeClock, Stopwatch
from plyground_server.store import ratings
from plyground_server.store.threads import Store

_LEAST_PAUSE_SECONDS = 1.0
_PAUSE_PER_SECOND_OF_WORK = 4  # So that a large field's fits take a fifth of a core at most.


class Rater:
    def __init__(self, store: Store, clock: RefereeClock) -> None:
        self._clock = clock
        self._store = store
        self._one_at_a_time = asyncio.Lock()

    async def run(self) -> None:
        while True:
            change = self._store.next_commit()  # First, so that no commit during the fit is missed.
            fitting = Stopwatch(self._clock)
            await self.catch_up()
            pause = _PAUSE_PER_SECOND_OF_WORK * fitting.elapsed
            await asyncio.sleep(max(_LEAST_PAUSE_SECONDS, pause))
            await change.wait()

    async def catch_up(self) -> None:
        """Refit every tournament that has unrated matches."""
        async with self._one_at_a_time:
            for tournament_id in await self._store.read(ratings.stale_tournaments):
                fitted = await self._store.read(ratings.refit, tournament_id)
                await self._store.write(ratings.save, fitted)
