"""The parameters of routes, and the bodies of requests."""

from typing import Annotated, Literal

from fastapi import Body, Depends, Path, Query, Request
from pydantic import BaseModel, BeforeValidator, Field

from plyground_app.browsing.backend import Backend
from plyground_app.browsing.paging import Paging
from plyground_app.browsing.results import MatchFilter
from plyground_app.browsing.searches import BoundedText, Search
from plyground_common.errors import Refusal
from plyground_common.options import parse_size
from plyground_games.outcomes import Reason
from plyground_server.limits import TEXT_LENGTH
from plyground_server.results.matches import Seat
from plyground_web import limits

_LARGEST = 2**31 - 1

Id = Annotated[int, Path(ge=1, le=_LARGEST)]
PageNumber = Annotated[int, Query(ge=1, le=_LARGEST)]
WithRetired = Annotated[bool, Query(description="Also list a ladder's retired versions.")]
VersionIds = Annotated[list[Annotated[int, Field(ge=1, le=_LARGEST)]], Query(max_length=100)]
MatchIdOrZero = Annotated[int, Query(ge=0, le=_LARGEST)]
Text = Annotated[str, Body(embed=True, max_length=TEXT_LENGTH)]  # One field of a JSON body.
QueryText = Annotated[str, Query(max_length=TEXT_LENGTH)]


class Challenge(BaseModel):
    """A request to play a built-in agent."""

    game: BoundedText = "connect4"
    opponent: BoundedText = "alphabeta"
    time: Literal["", "100ms", "1s"] = ""  # Empty for the agent's usual limit of 2,000 nodes.
    seat: Seat = "first"  # The person's seat.


class HumanMove(BaseModel):
    ply: int
    move: BoundedText


def _size_or_zero(text: object) -> int:
    return parse_size(str(text)) if str(text).strip() else 0


class TeamChange(BaseModel):
    """What is absent stays as it is, and what is empty becomes the course's again."""

    team: BoundedText
    deadline: BoundedText | None = None
    uploads_per_day: (
        Annotated[int, Field(ge=0, le=10_000), BeforeValidator(lambda text: text or 0)] | None
    ) = None
    team_disk: Annotated[int, BeforeValidator(_size_or_zero)] | None = None
    is_withdrawn: bool | None = None


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


async def _paging(
    page: PageNumber = 1, size: Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)] = 100
) -> Paging:
    return Paging(page, size)


async def _match_filter(
    version_id: Annotated[
        int, Query(ge=0, le=_LARGEST, description="Only the matches of this version.")
    ] = 0,
    opponent_id: Annotated[
        int, Query(ge=0, le=_LARGEST, description="Only the matches against this version.")
    ] = 0,
    forfeit: Annotated[
        Reason | None, Query(description="Only the matches that were forfeited for this reason.")
    ] = None,
    lost: Annotated[bool, Query(description="Only the matches that `version_id` lost.")] = False,
) -> MatchFilter:
    if lost and not version_id:
        raise Refusal("To list the lost matches, give the version_id that lost them.")
    if forfeit and not forfeit.is_forfeit:
        raise Refusal(f"A match that ends by {forfeit} is no forfeit.")
    if version_id and version_id == opponent_id:
        raise Refusal("An agent never plays itself.")
    return MatchFilter(version_id, opponent_id, forfeit, lost)


BackendParam = Annotated[Backend, Depends(_backend)]
PagingParam = Annotated[Paging, Depends(_paging)]
FilterParam = Annotated[MatchFilter, Depends(_match_filter)]
SearchParam = Annotated[Search, Query()]
