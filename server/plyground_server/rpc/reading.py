"""Answers a query with the names that its caller may see."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy.orm import Session

from plyground_server.rpc.access import Access, Context, refusals
from plyground_server.store.pseudonyms import use_pseudonyms
from plyground_server.store.threads import Store

P = ParamSpec("P")
T = TypeVar("T")


class Reader:
    def __init__(self, store: Store, access: Access) -> None:
        self._store = store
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
