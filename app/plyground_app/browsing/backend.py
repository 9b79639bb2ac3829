"""Gives the pages and the API the database, the referee and the searches, with caches."""

import asyncio
import contextlib
import zlib
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from async_lru import alru_cache
from sqlalchemy.orm import Session

from plyground_agents.transport.wire import Address, RefereeError
from plyground_app.browsing import limits
from plyground_app.browsing.human_matches import HumanMatches
from plyground_app.browsing.replays import DrawnReplay
from plyground_app.browsing.results import ResultsReader
from plyground_app.browsing.reviews import Reviews
from plyground_app.browsing.searches import Exploration, Search, explore
from plyground_app.browsing.workers import WorkerPool
from plyground_app.hosting.pages_config import RefereeInfo, WebConfig
from plyground_app.reading.database_source import DatabaseSource
from plyground_app.reading.sources import open_referee
from plyground_common.errors import NotFound, WrongState
from plyground_server.limits import AtOnce
from plyground_server.results.matches import LiveMatch
from plyground_server.results.tournaments import Activity
from plyground_server.rpc.client import RefereeClient
from plyground_server.store.database import Database
from plyground_server.store.pseudonyms import pseudonyms_of, use_pseudonyms

P = ParamSpec("P")
T = TypeVar("T")


class Status(NamedTuple):
    fingerprint: str  # Changes whenever a page of results would.
    has_referee: bool
    activity: Activity | None  # None if there is no referee, or it did not answer.

    @property
    def live(self) -> list[LiveMatch]:
        return self.activity.matches if self.activity else []

    @property
    def awaited_agents(self) -> list[str]:
        return self.activity.awaited_agents if self.activity else []

    def absent_ids(self, tournament_id: int) -> list[int]:
        return (
            self.activity.absent_in_each_tournament.get(tournament_id, []) if self.activity else []
        )

    def is_playing(self, tournament_id: int) -> bool:
        """Whether this server's referee has a tournament. False for one that was interrupted."""
        if self.activity is None:
            return self.has_referee
        return tournament_id in self.activity.absent_in_each_tournament


class Backend:
    def __init__(
        self,
        open_session: Callable[[], contextlib.AbstractContextManager[Session]],
        config: WebConfig,
        listed_ids: Collection[int] | None = None,
    ) -> None:
        """If `listed_ids` is given, no other tournament is listed or linked to."""
        self.config = config
        self.is_closed = False
        self._open_session = open_session
        self._listed_ids = listed_ids
        self._threads = ThreadPoolExecutor(2, "query")
        self._queries = AtOnce(limits.WAITING_QUERIES, "queries")
        self._referee_lock = asyncio.Lock()
        self._search_pool = WorkerPool(limits.SEARCH_PROCESSES)
        self._human_matches = HumanMatches(self._search_pool)

        # Callers share a call that is under way, which is cancelled once they have all left.
        self.status = alru_cache(1, ttl=limits.SECONDS_BETWEEN_UPDATES)(self._status)
        self.match = alru_cache(64, ttl=limits.SECONDS_BETWEEN_MATCH_UPDATES)(self._match)
        self.reviews = Reviews(self.match)
        self.explore = alru_cache(32)(self._explore)

    @property
    def human_matches(self) -> HumanMatches:
        self.check_can_play()
        return self._human_matches

    def check_can_play(self) -> None:
        if not self.config.referee:
            raise WrongState("This server only shows results. To play, run `plyground serve`.")

    async def read(
        self, query: Callable[Concatenate[ResultsReader, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Call `query` in a thread, with a reader that applies the pseudonyms."""

        def run() -> T:
            with self._open_session() as session:
                use_pseudonyms(session, self.config.pseudonyms)
                return query(ResultsReader(session, self._listed_ids), *args, **kwargs)

        async with self._queries.holding():
            return await asyncio.get_running_loop().run_in_executor(self._threads, run)

    async def is_referee_silent(self) -> bool:
        """Whether there is a referee that does not answer, so that its matches are unknown."""
        if not self.config.referee:
            return False
        return await self._ask_referee(RefereeClient.live_matches) is None

    def close(self) -> None:
        self.is_closed = True
        self._search_pool.close()
        self.reviews.close()

    async def _ask_referee(self, request: Callable[[RefereeClient], T]) -> T | None:
        """Call the referee, at a limited rate. Return None if there is none, or the call fails."""

        def send(info: RefereeInfo) -> T | None:
            opening = open_referee(Address(info.address, plaintext=True), info.token)
            with contextlib.suppress(RefereeError), opening as referee:
                referee.timeout = limits.REFEREE_CALL_SECONDS
                return request(referee)
            return None

        if not self.config.referee:
            return None
        async with self._referee_lock:
            await asyncio.sleep(limits.SECONDS_BETWEEN_REFEREE_CALLS)
            return await asyncio.to_thread(send, self.config.referee)

    async def _status(self) -> Status:
        activity = await self._ask_referee(RefereeClient.activity)
        facts: list[object] = [await self.read(ResultsReader.revision)]
        if activity:
            facts.append([live.match.id for live in activity.matches])
            facts.append(sorted(activity.absent_in_each_tournament.items()))
            facts.append(activity.awaited_agents)
        return Status(f"{zlib.crc32(repr(facts).encode()):x}", bool(self.config.referee), activity)

    async def _match(self, id: int) -> DrawnReplay:
        """Find a match, whether it is stored or in play."""
        try:
            return await self.read(ResultsReader.replay, id)
        except NotFound:
            if live := await self._ask_referee(lambda referee: referee.live_match(id)):
                return await self.read(ResultsReader.live_replay, live)
        return await self.read(ResultsReader.replay, id)  # It may have ended between the two.

    async def _explore(self, search: Search) -> Exploration:
        return await self._search_pool.run(limits.EXPLORE_SECONDS, explore, search)


@contextlib.contextmanager
def open_backend(config: WebConfig) -> Iterator[Backend]:
    with contextlib.closing(Database(config.db)) as database:
        yield Backend(database.reading, config)


def snapshot_backend(source: DatabaseSource, tournament_ids: Collection[int]) -> Backend:
    """A backend for some tournaments, which sees the database as the open `source` does."""
    config = WebConfig("", pseudonyms=pseudonyms_of(source.session))
    return Backend(lambda: contextlib.nullcontext(source.session), config, tournament_ids)
