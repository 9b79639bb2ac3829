"""Runs database work on threads, so that the event loop never waits for a disk."""

import asyncio
import contextlib
import contextvars
import logging
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_common.errors import HostError, StoppedWaiting
from plyground_server.limits import WAITING_QUERIES, AtOnce
from plyground_server.store.backend import Unavailable
from plyground_server.store.database import Database
from plyground_server.store.models import ReceiptRow

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

_MAX_WAIT_SECONDS = 120  # For a lock, or for a database server that is down.
_RETRY_SECONDS = 0.1
_CLAIM_SECONDS = 0.5


class Store:
    """A database with an async interface. Writes run on one thread, in the order requested."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(4, "store-reader")
        self._public_readers = ThreadPoolExecutor(2, "store-query")
        self._queries = AtOnce(WAITING_QUERIES, "queries")
        self._next_commit = asyncio.Event()
        self._max_wait = _MAX_WAIT_SECONDS
        self._receipt = self._read(_last_receipt)

    async def read(
        self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        context = contextvars.copy_context()
        reading = partial(self._read, lambda session: context.run(query, session, *args, **kwargs))
        return await asyncio.get_running_loop().run_in_executor(
            self._readers, self._retrying, reading
        )

    async def read_for_client(
        self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run a query for an outside caller, on separate threads so that it delays no match."""
        async with self._queries.holding():
            return await asyncio.get_running_loop().run_in_executor(
                self._public_readers, self._read, lambda s: query(s, *args, **kwargs)
            )

    async def write(
        self, change: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Make a change, and return once it is on disk."""
        result = await asyncio.get_running_loop().run_in_executor(
            self._writer, self._commit, lambda session: change(session, *args, **kwargs)
        )
        self._next_commit.set()
        self._next_commit = asyncio.Event()
        return result

    async def keep_claim(self) -> None:
        """Check the claim regularly, so that even an idle referee notices a lost database."""
        while True:
            await asyncio.sleep(_CLAIM_SECONDS)
            await self.check_claim()

    async def check_claim(self) -> None:
        backend = self.database.backend
        check = self._renew_claim if backend.is_remote else backend.check_presence
        await asyncio.get_running_loop().run_in_executor(self._writer, check)

    def next_commit(self) -> asyncio.Event:
        """An event that the next commit sets. Get it before reading, so as to miss no change."""
        return self._next_commit

    def stop_waiting(self) -> None:
        self._max_wait = 0

    def close(self) -> None:
        self._readers.shutdown(cancel_futures=True)
        self._public_readers.shutdown(cancel_futures=True)
        self._writer.shutdown()
        self.database.close()

    def _read(self, query: Callable[[Session], T]) -> T:
        with self.database.reading() as session:
            return query(session)

    def _commit(self, change: Callable[[Session], T]) -> T:
        """Commit exactly once, even if the connection breaks before the acknowledgement."""
        unconfirmed = dict[str | None, T]()  # The result of each try, by its receipt.

        def attempt() -> T:
            with self.database.writing() as session:
                if not self.database.backend.is_remote:
                    return change(session)
                receipt = _last_receipt(session)
                if receipt not in unconfirmed:
                    self._check_receipt(receipt)
                    result, receipt = change(session), secrets.token_hex(8)
                    session.merge(ReceiptRow(id=1, receipt=receipt))
                    unconfirmed[receipt] = result
            self._receipt = receipt
            return unconfirmed[receipt]

        return self._retrying(attempt)

    def _check_receipt(self, receipt: str | None) -> None:
        if receipt != self._receipt:
            raise HostError(
                f"While {self.database.backend.name} was out of reach, another referee wrote to "
                "it, or it was restored."
            )

    def _renew_claim(self) -> None:
        with contextlib.suppress(Unavailable), self.database.writing() as session:
            self._check_receipt(_last_receipt(session))

    def _retrying(self, work: Callable[[], T]) -> T:
        began, has_warned = time.monotonic(), False
        while True:
            try:
                return work()
            except Unavailable as error:
                if not self._max_wait:
                    raise StoppedWaiting(str(error)) from error
                if time.monotonic() - began > self._max_wait:
                    raise
                if not has_warned:
                    log.warning("Waiting for %s.", error.awaited)
                    has_warned = True
                time.sleep(_RETRY_SECONDS)


def _last_receipt(session: Session) -> str | None:
    return session.scalar(select(ReceiptRow.receipt))
