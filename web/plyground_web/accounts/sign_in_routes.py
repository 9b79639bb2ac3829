"""Signing in and out, and how a person comes to be in a team."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from plyground_app.browsing.teams import TeamClient, new_token
from plyground_app.entering.links import code_in
from plyground_common.errors import Denied, Refusal, Unauthenticated
from plyground_web.accounts.rates import address_of
from plyground_web.accounts.visitors import (
    Accounts,
    AccountsParam,
    OptionalVisitor,
    Visitor,
    personal_page,
)
from plyground_web.parameters import Text

router = APIRouter()

_HOME = {"go": "/my-agent"}
_WELCOME = {"go": "/my-agent?welcome=1"}  # It shows a new person the link that they must keep.


@router.get("/sign-in")
async def sign_in_page(request: Request, visitor: OptionalVisitor) -> HTMLResponse:
    return personal_page(request, visitor, "sign_in")


@router.get("/join")
async def join_page(request: Request, visitor: OptionalVisitor) -> HTMLResponse:
    return personal_page(request, visitor, "join")


@router.post("/api/sign-in/check")
async def check_link(request: Request, accounts: AccountsParam, code: Text) -> dict[str, object]:
    """Say whose link this is. Anyone can send a link, so the page asks before it signs in."""
    owner, session = await _owner_of(request, accounts, code), accounts.sessions.find(request)
    return {"title": owner.title, "is_signed_in": bool(session and session.token == owner.token)}


@router.post("/api/sign-in")
async def sign_in(
    request: Request, response: Response, accounts: AccountsParam, _: OptionalVisitor, code: Text
) -> dict[str, str]:
    """The unused parameter makes a visitor who is signed in pass the CSRF check."""
    owner = await _owner_of(request, accounts, code)
    accounts.sessions.start(request, response, owner.token)
    return _HOME


@router.post("/api/sign-out")
async def sign_out(request: Request, response: Response, accounts: AccountsParam) -> dict[str, str]:
    """This asks nothing of the referee, so it works while that is down or the token is void."""
    if session := accounts.sessions.find(request):
        accounts.sessions.check_csrf(request, session)
    accounts.sessions.end(request, response)
    return {"go": "/sign-in"}


@router.post("/api/teams")
async def create_team(
    request: Request,
    response: Response,
    accounts: AccountsParam,
    visitor: OptionalVisitor,
    name: Text,
    join_code: Text = "",
) -> dict[str, str]:
    if visitor:
        await accounts.calls.create_team(visitor.token, name)
        accounts.calls.recent_caller.cache_invalidate(visitor.token)
        return _HOME
    token = _token_for_new_person(request, accounts)
    with accounts.trying_code(request, join_code):
        await accounts.calls.create_team(token, name, join_code)
    accounts.sessions.start(request, response, token)
    return _WELCOME


@router.post("/api/join")
async def join_team(
    request: Request,
    response: Response,
    accounts: AccountsParam,
    visitor: OptionalVisitor,
    invitation: Text,
    name: Text = "",
    code: Text = "",
) -> dict[str, str]:
    """A student who is not signed in gives their `code`. Without a roster, nobody needs one."""
    if visitor and not visitor.person:
        raise Denied("The admin cannot be in a team. Sign out first.")
    known = visitor or (await _owner_of(request, accounts, code) if code else None)
    token = known.token if known else _token_for_new_person(request, accounts)
    with accounts.trying_code(request, invitation):
        accepting = (code_in(invitation), name.strip())
        await accounts.calls.call(token, TeamClient.accept_invitation, *accepting)
    accounts.calls.recent_caller.cache_invalidate(token)
    if not visitor:
        accounts.sessions.start(request, response, token)
    return _HOME if known else _WELCOME


async def _owner_of(request: Request, accounts: Accounts, link_or_code: str) -> Visitor:
    if "/join#" in link_or_code:
        raise Refusal("That is an invitation, and not a personal link. Open it in the address bar.")
    token = code_in(link_or_code)
    with accounts.trying_code(request, token):
        return Visitor(token, await accounts.calls.caller(token))


def _token_for_new_person(request: Request, accounts: Accounts) -> str:
    if accounts.referee.has_roster:
        raise Unauthenticated("Sign in with your personal link or code first.")
    accounts.new_people.count(address_of(request))
    return new_token()
