"""A database for the event loop, which must never wait for a disk."""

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

_PATIENCE_SECONDS = 120  # With a lock, or with a server that is away.
_RETRY_SECONDS = 0.1
_CLAIM_SECONDS = 0.5


class Store:
    """Writes run on one thread, and finish in the order that they were asked for."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(4, "store-reader")
        self._public_readers = ThreadPoolExecutor(2, "store-query")
        self._queries = AtOnce(WAITING_QUERIES, "queries")
        self._next_commit = asyncio.Event()
        self._patience = _PATIENCE_SECONDS
        self._receipt = self._read(_last_receipt)

    async def read(
        self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        context = contextvars.copy_context()
        reading = partial(self._read, lambda session: context.run(query, session, *args, **kwargs))
        return await asyncio.get_running_loop().run_in_executor(
            self._readers, self._patiently, reading
        )

    async def answer(
        self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A read for anyone who asks. It has threads of its own, and so delays no match."""
        async with self._queries.holding():
            return await asyncio.get_running_loop().run_in_executor(
                self._public_readers, self._read, lambda s: query(s, *args, **kwargs)
            )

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

    async def keep_claim(self) -> None:
        """An idle referee would not notice that its server restarted, or its file was deleted."""
        while True:
            await asyncio.sleep(_CLAIM_SECONDS)
            await self.check_claim()

    async def check_claim(self) -> None:
        backend = self.database.backend
        check = self._renew_claim if backend.is_remote else backend.check_presence
        await asyncio.get_running_loop().run_in_executor(self._writer, check)

    def next_commit(self) -> asyncio.Event:
        """Take this before reading, and no change can slip between the read and the wait."""
        return self._next_commit

    def stop_waiting(self) -> None:
        self._patience = 0

    def close(self) -> None:
        self._readers.shutdown(cancel_futures=True)
        self._public_readers.shutdown(cancel_futures=True)
        self._writer.shutdown()
        self.database.close()

    def _read(self, query: Callable[[Session], T]) -> T:
        with self.database.reading() as session:
            return query(session)

    def _commit(self, change: Callable[[Session], T]) -> T:
        """Exactly once, though the connection may break before the commit is acknowledged."""
        doubtful = dict[str | None, T]()

        def attempt() -> T:
            with self.database.writing() as session:
                if not self.database.backend.is_remote:
                    return change(session)
                if (receipt := _last_receipt(session)) not in doubtful:
                    self._check_receipt(receipt)
                    result, receipt = change(session), secrets.token_hex(8)
                    session.merge(ReceiptRow(id=1, receipt=receipt))
                    doubtful[receipt] = result
            self._receipt = receipt
            return doubtful[receipt]

        return self._patiently(attempt)

    def _check_receipt(self, receipt: str | None) -> None:
        if receipt != self._receipt:
            raise HostError(
                f"While {self.database.backend.name} was out of reach, another referee wrote to "
                "it, or it was restored."
            )

    def _renew_claim(self) -> None:
        with contextlib.suppress(Unavailable), self.database.writing() as session:
            self._check_receipt(_last_receipt(session))

    def _patiently(self, work: Callable[[], T]) -> T:
        began, has_warned = time.monotonic(), False
        while True:
            try:
                return work()
            except Unavailable as error:
                if not self._patience:
                    raise StoppedWaiting(str(error)) from error
                if time.monotonic() - began > self._patience:
                    raise
                if not has_warned:
                    log.warning("Waiting for %s.", error.awaited)
                    has_warned = True
                time.sleep(_RETRY_SECONDS)


def _last_receipt(session: Session) -> str | None:
    return session.scalar(select(ReceiptRow.receipt))
