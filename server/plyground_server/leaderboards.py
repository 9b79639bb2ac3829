"""Ratings as the protocol's leaderboard, whether they are of stored matches or of a file's."""

from collections.abc import Mapping

from plyground.v1 import results_pb2 as pb
from plyground_common.errors import NotFound, unknown
from plyground_server.identity import Version, composed
from plyground_server.ratings.elo import Rating, Ratings


def leaderboard_of(
    ratings: Ratings, shown: Mapping[int, Version], anchor: int | None
) -> pb.GetLeaderboardResponse:
    ranked = [id for id in ratings.by_version if id in shown]
    return pb.GetLeaderboardResponse(
        matches=ratings.matches,
        distinct_matches=ratings.distinct_matches,
        standings=[_standing(shown[id], ratings.by_version[id], id == anchor) for id in ranked],
        first_move_advantage=ratings.first_move_advantage,
        circle=[ranked.index(id) for id in ratings.circle],
    )


def find_anchor(name: str, versions: Mapping[int, Version]) -> int:
    """By NAME, or by NAME@VERSION where an agent has several."""
    name = composed(name)
    fitting = [id for id, version in versions.items() if name in (version.agent, str(version))]
    if not fitting:
        error = unknown("anchor", name, sorted({v.agent for v in versions.values()}))
        raise NotFound(f"{error} Its Elo follows the whole name, as in minimax:depth=2=1000.")
    if fitting[1:]:
        choices = ", ".join(str(versions[id]) for id in fitting)
        raise NotFound(f"{name} has several versions here. Anchor one of: {choices}.")
    return fitting[0]


def _standing(version: Version, rating: Rating, is_anchor: bool) -> pb.Standing:
    bound = pb.BOUND_AT_LEAST if rating.record.wins else pb.BOUND_AT_MOST
    return pb.Standing(
        agent=version.agent,
        version=version.label,
        elo=round(rating.elo, 2) + 0,
        elo_low=round(rating.low, 2) + 0,
        elo_high=round(rating.high, 2) + 0,
        **rating.record._asdict(),
        bound=bound if rating.record.is_one_sided else pb.BOUND_UNSPECIFIED,
        group=rating.group,
        tier=rating.tier,
        superiority=None if rating.superiority is None else round(rating.superiority, 4),
        anchored=is_anchor,
    )
