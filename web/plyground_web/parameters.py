"""Parts of a URL that the pages and the API share."""

from typing import Annotated

from fastapi import Depends, Path, Query

from plyground_common.errors import Refusal
from plyground_games.outcomes import Reason
from plyground_server.queries.matches import MatchFilter

_LARGEST = 2**31 - 1

Id = Annotated[int, Path(ge=1, le=_LARGEST)]
PageNumber = Annotated[int, Query(ge=1, le=_LARGEST)]


async def _match_filter(
    version_id: Annotated[int, Query(ge=0, le=_LARGEST, description="Only this version's.")] = 0,
    opponent_id: Annotated[int, Query(ge=0, le=_LARGEST, description="Against this one.")] = 0,
    forfeit: Annotated[
        Reason | None, Query(description="Only those that it lost for this reason.")
    ] = None,
) -> MatchFilter:
    if forfeit and not forfeit.is_forfeit:
        raise Refusal(f"A match that ends by {forfeit} is no forfeit.")
    if version_id and version_id == opponent_id:
        raise Refusal("An agent never plays itself.")
    return MatchFilter(version_id, opponent_id, forfeit)


Wanted = Annotated[MatchFilter, Depends(_match_filter)]
