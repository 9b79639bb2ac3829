"""Turns fitted ratings into a leaderboard, whether they come from a database or from a file."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from plyground_common.errors import NotFound, unknown
from plyground_server.identity import Version, normalized_name
from plyground_server.results.leaderboards import Leaderboard

if TYPE_CHECKING:  # The module imports NumPy.
    from plyground_server.ratings.elo import Rating, Ratings


def leaderboard_of(
    ratings: "Ratings",
    versions: Mapping[int, Version],
    anchor: int | None,
    more_fields: Callable[[int], Mapping[str, Any]] = lambda id: {},
) -> Leaderboard:
    """Rank `versions`, and no others. `more_fields` adds to the standing of a version's id."""
    ranked = [id for id in ratings.by_version if id in versions]
    return Leaderboard.from_rows(
        [
            {**_fields(versions[id], ratings.by_version[id], id == anchor), **more_fields(id)}
            for id in ranked
        ],
        matches=ratings.matches,
        distinct_matches=ratings.distinct_matches,
        first_move_advantage=ratings.first_move_advantage,
        circle=[ranked.index(id) for id in ratings.circle],
    )


def find_anchor(name: str, versions: Mapping[int, Version]) -> int:
    """The id of the version that NAME or NAME@VERSION stands for."""
    name = normalized_name(name)
    fitting = [id for id, version in versions.items() if name in (version.agent, str(version))]
    if not fitting:
        error = unknown("anchor", name, sorted({v.agent for v in versions.values()}))
        if any(version.agent.startswith(f"{name}=") for version in versions.values()):
            # An option's value was taken for the Elo, in text of the form NAME=ELO.
            raise NotFound(f"{error} Its Elo follows the whole name, as in minimax:depth=2=1000.")
        raise NotFound(str(error))
    if len(fitting) > 1:
        choices = ", ".join(str(versions[id]) for id in fitting)
        raise NotFound(f"{name} has several versions here. Anchor one of: {choices}.")
    return fitting[0]


def _fields(version: Version, rating: "Rating", is_anchor: bool) -> dict[str, Any]:
    bound = "at_least" if rating.record.wins else "at_most"
    return {
        "agent": version.agent,
        "version": version.label,
        "version_id": version.id,
        "elo": round(rating.elo, 2) or 0.0,  # Never -0.0.
        "elo_low": round(rating.low, 2) or 0.0,
        "elo_high": round(rating.high, 2) or 0.0,
        **rating.record._asdict(),
        "group": rating.group,
        "tier": rating.tier,
        "bound": bound if rating.record.is_one_sided else None,
        "superiority": None if rating.superiority is None else round(rating.superiority, 4),
        "anchored": is_anchor,
    }
