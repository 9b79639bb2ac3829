"""The admin's pages. The referee refuses their calls to anyone else."""

from functools import partial

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse

from plyground_app.browsing.teams import TeamClient
from plyground_common.errors import Denied
from plyground_web.accounts.team_routes import team_page
from plyground_web.accounts.transfers import TransferFile, attachment
from plyground_web.accounts.visitors import AccountsParam, VisitorParam, personal_page
from plyground_web.addresses import referee_address, secret_link
from plyground_web.parameters import Id, QueryText, TeamChange


async def _check_admin(visitor: VisitorParam) -> None:
    if visitor.person:
        raise Denied("This is only for the admin. Sign in with the admin's token.")


router = APIRouter(dependencies=[Depends(_check_admin)])


@router.get("/admin")
async def overview(
    request: Request, accounts: AccountsParam, visitor: VisitorParam
) -> HTMLResponse:
    course = await accounts.calls.call(visitor.token, TeamClient.course)
    return personal_page(request, visitor, "admin", course=course)


@router.get("/admin/people")
async def people(request: Request, accounts: AccountsParam, visitor: VisitorParam) -> HTMLResponse:
    course = await accounts.calls.call(visitor.token, TeamClient.course)
    link_of = partial(secret_link, request, "sign-in")
    addresses = {"server": referee_address(request), "site": request.base_url}
    return personal_page(request, visitor, "people", course=course, link_of=link_of, **addresses)


@router.get("/admin/team")
async def team(
    request: Request, accounts: AccountsParam, visitor: VisitorParam, name: QueryText
) -> HTMLResponse:
    return await team_page(request, accounts, visitor, name)


@router.get("/admin/code.zip")
async def download_all(
    accounts: AccountsParam, visitor: VisitorParam, file: TransferFile
) -> Response:
    await accounts.calls.write_class_zip(visitor.token, file)
    return attachment(file, "code.zip")


@router.post("/api/admin/team", status_code=204)
async def update_team(accounts: AccountsParam, visitor: VisitorParam, change: TeamChange) -> None:
    fields = change.model_dump()
    await accounts.calls.call(visitor.token, lambda client: client.update_team(**fields))


@router.post("/api/admin/people/{id}/token", status_code=204)
async def replace_token(accounts: AccountsParam, visitor: VisitorParam, id: Id) -> None:
    await accounts.calls.call(visitor.token, TeamClient.replace_token, id)
    accounts.calls.recent_caller.cache_clear()
