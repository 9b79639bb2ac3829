"""All that the pages and the API draw on: the database, the referee, and the searches."""

import asyncio
import time
import zlib
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Annotated, Concatenate, NamedTuple, ParamSpec, TypeVar

from fastapi import Depends, Request
from sqlalchemy.orm import Session

from plyground_app.hosting.pages_config import Config
from plyground_common.errors import NotFound, WrongState
from plyground_server.limits import AtOnce
from plyground_server.queries.tournaments import revisions
from plyground_server.store.pseudonyms import use_pseudonyms
from plyground_web import limits, replays, results, schemas
from plyground_web.exhibitions import Exhibitions
from plyground_web.explorer import explore
from plyground_web.memo import Memo
from plyground_web.reviews import review
from plyground_web.spectator import Spectator
from plyground_web.workers import Workers

P = ParamSpec("P")
T = TypeVar("T")

NEWS_SECONDS = 1.0
MOVES_SECONDS = 0.25


class News(NamedTuple):
    stamp: str  # Changes whenever a page of results would.
    live: list[schemas.LiveMatch]


class Site:
    def __init__(
        self,
        reading: Callable[[], AbstractContextManager[Session]],
        config: Config,
        only: Collection[int] | None = None,
    ) -> None:
        """With `only`, it lists no tournament but those."""
        self.config = config
        self.only = only
        self.is_closed = False
        self.watchers = AtOnce(limits.WATCHERS, "watchers")
        self.pages = Memo[str](64)

        self._reading = reading
        self._threads = ThreadPoolExecutor(2, "query")
        self._queries = AtOnce(limits.WAITING_QUERIES, "queries")
        self._spectator = config.referee and Spectator(config.referee.address)
        self._searches = Workers(limits.SEARCH_PROCESSES)
        self._reviewers = Workers(limits.REVIEW_PROCESSES)
        self._exhibitions = Exhibitions(self._searches)
        self._news = Memo[News](1)
        self._matches = Memo[schemas.Replay](64)
        self._reviews = Memo[schemas.Review](256)
        self._explorations = Memo[schemas.Exploration](32)

    @property
    def exhibitions(self) -> Exhibitions:
        if not self.config.referee:
            raise WrongState("This server only shows results. To play, run `plyground serve`.")
        return self._exhibitions

    async def read(
        self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run() -> T:
            with self._reading() as session:
                use_pseudonyms(session, self.config.pseudonyms)
                return query(session, *args, **kwargs)

        async with self._queries.holding():
            return await asyncio.get_running_loop().run_in_executor(self._threads, run)

    async def news(self) -> News:
        return await self._news.get(time.monotonic() // NEWS_SECONDS, self._gather_news)

    async def match(self, id: int) -> schemas.Replay:
        """Stored, or in play."""
        key = (id, time.monotonic() // MOVES_SECONDS)
        return await self._matches.get(key, lambda: self._find_match(id))

    async def review(self, id: int) -> schemas.Review:
        match = await self.match(id)
        if match.result is None:
            raise WrongState(f"Match {id} is still in play. It can be reviewed once it is over.")
        return await self._reviews.get(
            id, lambda: self._reviewers.run(limits.REVIEW_SECONDS, review, match)
        )

    async def explore(self, asked: schemas.Search) -> schemas.Exploration:
        return await self._explorations.get(
            asked, lambda: self._searches.run(limits.EXPLORE_SECONDS, explore, asked)
        )

    async def close(self) -> None:
        self.is_closed = True
        await self._searches.close()
        await self._reviewers.close()

    async def _gather_news(self) -> News:
        live = await self._spectator.live_matches() if self._spectator else []
        facts = (await self.read(revisions), [match.match.id for match in live])
        return News(f"{zlib.crc32(repr(facts).encode()):x}", list(map(replays.live_summary, live)))

    async def _find_match(self, id: int) -> schemas.Replay:
        try:
            return await self.read(results.replay, id)
        except NotFound:
            if self._spectator and (live := await self._spectator.live_match(id)):
                return await self.read(results.live_replay, live)
        return await self.read(results.replay, id)  # It may have ended between the two.


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site_of)]
