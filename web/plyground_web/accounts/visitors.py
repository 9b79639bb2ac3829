"""Finds out who sent a request, from its cookie or its bearer token."""

import contextlib
from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from plyground_app.browsing.teams import TeamCalls
from plyground_app.hosting.pages_config import RefereeInfo
from plyground_common.errors import Unauthenticated
from plyground_server.limits import AtOnce
from plyground_server.results.teams import Person
from plyground_web import limits
from plyground_web.accounts.rates import Rate, address_of
from plyground_web.accounts.sessions import Session, Sessions
from plyground_web.rendering import renderer_of


@dataclass(frozen=True)
class Visitor:
    """Someone whose token the referee knows."""

    token: str = field(repr=False)
    person: Person | None  # None for the admin.
    session: Session | None = field(default=None, repr=False)  # None with a bearer token.

    @property
    def title(self) -> str:
        if self.person is None:
            return "the admin"
        name, team = self.person.name or self.person.student, self.person.team
        if name:
            return f"{name}, of the team {team}" if team else name
        role = "the owner" if self.person.is_owner else "a member"
        return f"{role} of the team {team}" if team else "a person with no team"


class Accounts:
    """What the routes of this package share."""

    def __init__(self, referee: RefereeInfo) -> None:
        self.referee = referee
        self.calls = TeamCalls(referee.address)
        self.sessions = Sessions(referee.session_key)
        self.transfers = AtOnce(limits.TRANSFERS, "uploads and downloads")
        self.team_transfers = AtOnce(limits.TRANSFERS_PER_TEAM, "uploads and downloads of one team")
        self.new_people = Rate(limits.NEW_PEOPLE_PER_MINUTE, "new people from one address")
        self._failures = Rate(limits.FAILED_SIGN_INS_PER_MINUTE, "failed sign-ins from one address")
        self._changes = Rate(limits.CHANGES_PER_MINUTE, "changes by one person")
        self._reads = Rate(limits.READS_PER_MINUTE, "requests by one person")

    def trying_code(self, request: Request, code: str) -> contextlib.AbstractContextManager[None]:
        """A block that tries a token, a join code or an invitation, which may be a guess."""
        return self._failures.counting_wrong_codes(address_of(request), code)

    async def identify(self, request: Request) -> Visitor:
        """Raise `Unauthenticated` unless the sender is signed in."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            with self.trying_code(request, token):
                return Visitor(token.strip(), await self.calls.recent_caller(token.strip()))
        session = self.sessions.find(request)
        if session is None:
            raise Unauthenticated("Sign in first, or send the header Authorization: Bearer CODE.")
        return Visitor(session.token, await self.calls.recent_caller(session.token), session)

    async def admit(self, request: Request) -> Visitor:
        """Like `identify`. It also checks a change's CSRF token, and the person's rate limit."""
        visitor, is_change = await self.identify(request), request.method != "GET"
        if is_change and visitor.session:
            self.sessions.check_csrf(request, visitor.session)
        rate = self._changes if is_change else self._reads
        rate.count(str(visitor.person.id) if visitor.person else "admin")
        return visitor

    async def admit_if_signed_in(self, request: Request) -> Visitor | None:
        with contextlib.suppress(Unauthenticated):
            return await self.admit(request)
        return None


async def accounts_of(request: Request) -> Accounts:
    accounts: Accounts = request.app.state.accounts
    return accounts


AccountsParam = Annotated[Accounts, Depends(accounts_of)]


async def _visitor(request: Request, accounts: AccountsParam) -> Visitor:
    return await accounts.admit(request)


async def _optional_visitor(request: Request, accounts: AccountsParam) -> Visitor | None:
    return await accounts.admit_if_signed_in(request)


VisitorParam = Annotated[Visitor, Depends(_visitor)]
OptionalVisitor = Annotated[Visitor | None, Depends(_optional_visitor)]


def personal_page(
    request: Request, visitor: Visitor | None, template: str, **context: Any
) -> HTMLResponse:
    """Render a page for one visitor. Unlike a page of results, it is never cached or shared."""
    session = visitor and visitor.session
    csrf_token = request.app.state.accounts.sessions.csrf_token(session) if session else ""
    page = renderer_of(request).render(
        f"teams/{template}", visitor=visitor, csrf_token=csrf_token, **context
    )
    return HTMLResponse(page)
