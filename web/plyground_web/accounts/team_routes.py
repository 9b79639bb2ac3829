"""A team's pages, and what its members do there. The referee decides who may do what."""

from dataclasses import replace
from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from plyground_agents.transport.wire import RefereeError
from plyground_app.browsing.replays import Replay
from plyground_app.browsing.teams import TeamClient
from plyground_common.errors import Denied, OverLimit
from plyground_server.limits import UPLOAD_BYTES
from plyground_web.accounts.transfers import TransferFile, attachment, receive_body
from plyground_web.accounts.visitors import (
    Accounts,
    AccountsParam,
    Visitor,
    VisitorParam,
    accounts_of,
    personal_page,
)
from plyground_web.addresses import referee_address, secret_link
from plyground_web.parameters import Id, MatchIdOrZero, QueryText, Text
from plyground_web.rendering import Context

router = APIRouter()


@router.get("/my-agent")
async def my_agent(
    request: Request, accounts: AccountsParam, visitor: VisitorParam, welcome: bool = False
) -> Response:
    # A partner or a command may have just changed this person's team.
    person = await accounts.calls.caller(visitor.token)
    if person is None:
        return RedirectResponse("/admin", 303)
    visitor = replace(visitor, person=person)
    if not person.team:
        return personal_page(request, visitor, "no_team")
    own_link = secret_link(request, "sign-in", visitor.token)
    return await team_page(request, accounts, visitor, "", own_link=own_link, is_new=welcome)


async def team_page(
    request: Request, accounts: Accounts, visitor: Visitor, name: str, **context: object
) -> HTMLResponse:
    """`name` is empty for the visitor's own team."""
    return personal_page(
        request,
        visitor,
        "team",
        team=await accounts.calls.call(visitor.token, TeamClient.team, name),
        losses=await accounts.calls.call(visitor.token, TeamClient.losses, name),
        server=referee_address(request),
        now=datetime.now(UTC),
        **context,
    )


@router.get("/losses")
async def losses(
    request: Request,
    accounts: AccountsParam,
    visitor: VisitorParam,
    team: QueryText = "",
    before: MatchIdOrZero = 0,
) -> HTMLResponse:
    found = await accounts.calls.call(visitor.token, TeamClient.losses, team, before)
    return personal_page(request, visitor, "losses", losses=found, team_name=team, before=before)


async def logs_for_visitor(request: Request, match: Replay) -> Context:
    """What a match's page shows of the logs. `logs` is missing if this visitor may read none."""
    if not request.app.state.backend.config.has_sign_in:
        return {}
    accounts = await accounts_of(request)
    try:
        visitor = await accounts.admit_if_signed_in(request)
        if not visitor or not match.result:
            return {"offers_sign_in": not visitor}
        logs = await accounts.calls.call(visitor.token, TeamClient.logs, match.id)
        return {"logs": logs, "is_admin": not visitor.person}
    except (RefereeError, OverLimit) as error:  # The replay is still worth showing.
        return {"has_log_error": error.status != Denied.status}


@router.post("/api/uploads", status_code=201, max_body_size=UPLOAD_BYTES)
async def create_upload(
    request: Request,
    accounts: AccountsParam,
    visitor: VisitorParam,
    file: TransferFile,
    name: QueryText,
) -> dict[str, int]:
    """The body is the file itself."""
    await receive_body(request, file, accounts.referee.upload_size)
    return {"id": (await accounts.calls.send_upload(visitor.token, name, file)).id}


@router.get("/api/uploads/{id}/progress")
async def upload_progress(accounts: AccountsParam, visitor: VisitorParam, id: Id) -> str:
    """A text that changes whenever the team's page would."""
    upload = await accounts.calls.upload(visitor.token, id)
    return f"{upload.state} {upload.ahead}"


@router.post("/api/uploads/{id}/use", status_code=204)
async def use_upload(accounts: AccountsParam, visitor: VisitorParam, id: Id) -> None:
    await accounts.calls.call(visitor.token, TeamClient.use_upload, id)


@router.get("/uploads/{id}/code")
async def download(
    accounts: AccountsParam, visitor: VisitorParam, file: TransferFile, id: Id
) -> Response:
    upload = await accounts.calls.upload(visitor.token, id)
    await accounts.calls.write_code(visitor.token, id, file)
    return attachment(file, upload.file_name)


@router.post("/api/challenges", status_code=204)
async def create_challenge(accounts: AccountsParam, visitor: VisitorParam, opponent: Text) -> None:
    await accounts.calls.call(visitor.token, TeamClient.create_challenge, [opponent])


@router.get("/api/challenges/{id}/progress")
async def challenge_progress(accounts: AccountsParam, visitor: VisitorParam, id: Id) -> str:
    """A text that changes whenever the team's page would."""
    challenge = await accounts.calls.call(visitor.token, TeamClient.challenge, id)
    return "over" if challenge.is_over else str(len(challenge.matches))


@router.post("/api/invitation")
async def invite(
    request: Request, accounts: AccountsParam, visitor: VisitorParam
) -> dict[str, str]:
    invitation = await accounts.calls.call(visitor.token, TeamClient.create_invitation)
    return {"link": secret_link(request, "join", invitation)}


@router.post("/api/people/{id}/remove", status_code=204)
async def remove_member(accounts: AccountsParam, visitor: VisitorParam, id: Id) -> None:
    await accounts.calls.call(visitor.token, TeamClient.remove_member, id)
