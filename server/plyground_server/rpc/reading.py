"""The base of the services that answer queries, each with the names that its caller may see."""

from collections.abc import Awaitable, Callable
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy.orm import Session

from plyground.proofs import hash_token
from plyground_common.errors import Denied, Refusal, Unauthenticated
from plyground_server.identity import normalized_name
from plyground_server.queries.people import read_person
from plyground_server.referee.referee import Referee
from plyground_server.results.teams import Person
from plyground_server.rpc.access import Access, Context, bearer_token, refusals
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
            await self.check_may_read(context)
            return await self._store.read_for_client(run)

    async def check_may_read(self, context: Context) -> None:
        if not self._access.may_read(context):
            await self.caller(context, "a sign-in, since this referee's results are private")

    async def caller(
        self, context: Context, needed: str = "the admin's token or an agent's"
    ) -> Person | None:
        """The person whose token the caller bears, or None for the admin."""
        token = bearer_token(context, needed)
        if self._access.is_admin(token):
            return None
        person = await self._store.read_for_client(read_person, hash_token(token))
        if person is None:
            raise Unauthenticated("That is neither the admin's token nor an agent's.")
        return person

    async def own_team(self, context: Context) -> str | None:
        """The only team whose code and logs the caller may read, or None for the admin."""
        person = await self.caller(context)
        if person and not person.team:
            raise Denied("You are in no team yet. Name one, or accept an invitation.")
        return person.team if person else None

    async def team_meant(self, context: Context, named: str = "") -> str:
        """The caller's own team, or the one that the admin has named."""
        own, named = await self.own_team(context), normalized_name(named)
        if own is None and not named:
            raise Refusal("The admin is in no team, and this call is about one.")
        if own is not None and named not in ("", own):
            raise Denied("Only its members and the admin may see a team.")
        return own or named


def answered_by(query: Callable[[Session, R], T]) -> Callable[..., Awaitable[T]]:
    """Make a service's method from a query that takes the request and returns the response."""

    async def method(service: ReadingService, request: R, context: Context) -> T:
        return await service.answer(context, query, request)

    return method
