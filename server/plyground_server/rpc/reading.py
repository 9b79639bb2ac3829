"""The base of the services that answer queries, each with the names that its caller may see."""

from collections.abc import Awaitable, Callable
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy.orm import Session

from plyground_server.referee.referee import Referee
from plyground_server.rpc.access import Access, Context, refusals
from plyground_server.store.pseudonyms import use_pseudonyms

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")


class ReadingService:
    def __init__(self, referee: Referee, access: Access) -> None:
        self._referee = referee
        self._store = referee.store
        self._access = access

    async def answer(
        self,
        context: Context,
        query: Callable[Concatenate[Session, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Run a query on a reading thread. If it refuses, end the call with that status."""
        pseudonyms = self._access.pseudonyms_for(context)

        def run(session: Session) -> T:
            use_pseudonyms(session, pseudonyms)
            return query(session, *args, **kwargs)

        async with refusals(context):
            return await self._store.read_for_client(run)


def answered_by(query: Callable[[Session, R], T]) -> Callable[..., Awaitable[T]]:
    """Make a service's method from a query that takes the request and returns the response."""

    async def method(service: ReadingService, request: R, context: Context) -> T:
        return await service.answer(context, query, request)

    return method
