"""A database for the event loop, which must never wait for a disk."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy.orm import Session

from plyground_server.errors import StoppedWaiting
from plyground_server.limits import WAITING_QUERIES, AtOnce
from plyground_server.store.database import Database, DatabaseBusy

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

_LOCK_PATIENCE_SECONDS = 120


class Store:
    """Writes run on one thread, and finish in the order that they were asked for."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(4, "store-reader")
        self._public_readers = ThreadPoolExecutor(2, "store-query")
        self._queries = AtOnce(WAITING_QUERIES, "queries")
        self._next_commit = asyncio.Event()
        self._patience = _LOCK_PATIENCE_SECONDS

    async def read(
        self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._read(self._readers, lambda session: query(session, *args, **kwargs))

    async def answer(
        self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A read for anyone who asks. It has threads of its own, and so delays no match."""
        async with self._queries.holding():
            return await self._read(self._public_readers, lambda s: query(s, *args, **kwargs))

    async def write(
        self, change: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Returns once the change is on disk."""
        result = await asyncio.get_running_loop().run_in_executor(
            self._writer, self._commit, lambda session: change(session, *args, **kwargs)
        )
        self._next_commit.set()
        self._next_commit = asyncio.Event()
        return result

    def next_commit(self) -> asyncio.Event:
        """Take this before reading, and no change can slip between the read and the wait."""
        return self._next_commit

    def stop_waiting_for_lock(self) -> None:
        self._patience = 0

    def close(self) -> None:
        self._readers.shutdown(cancel_futures=True)
        self._public_readers.shutdown(cancel_futures=True)
        self._writer.shutdown()
        self.database.close()

    async def _read(self, threads: ThreadPoolExecutor, query: Callable[[Session], T]) -> T:
        def run() -> T:
            with self.database.reading() as session:
                return query(session)

        return await asyncio.get_running_loop().run_in_executor(threads, run)

    def _commit(self, change: Callable[[Session], T]) -> T:
        began, has_warned = time.monotonic(), False
        while True:
            try:
                with self.database.writing() as session:
                    return change(session)
            except DatabaseBusy as error:
                if not self._patience:
                    raise StoppedWaiting(str(error)) from error
                if time.monotonic() - began > self._patience:
                    raise
                if not has_warned:
                    log.warning("Waiting for another process to unlock %s.", self.database.path)
                    has_warned = True
