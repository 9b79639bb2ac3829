"""Turns fitted ratings into a leaderboard, whether they come from a database or from a file."""

import math
from collections.abc import Callable, Mapping
from itertools import pairwise, zip_longest
from typing import Any

from plyground_common.errors import NotFound, unknown
from plyground_server.identity import Version, normalized_name
from plyground_server.ratings.fitted import Rating, Ratings
from plyground_server.records import RankBy
from plyground_server.results.leaderboards import Leaderboard, ranked_figures
from plyground_server.results.standings import Standing, seat_records


def leaderboard_of(
    ratings: Ratings,
    versions: Mapping[int, Version],
    anchor: int | None,
    more_fields: Callable[[int], Mapping[str, Any]] = lambda id: {},
    rank_by: RankBy = RankBy.ELO,
    *,
    by_lower_end: bool = False,
    **of_schedule: Any,
) -> Leaderboard:
    """Rank `versions`, and no others. `more_fields` adds to the standing of a version's id."""
    rated = ratings.by_version
    everyone = list(rated)  # In the order that superiority refers to.
    if rank_by is RankBy.UTILITY:
        lowest = min((each.utility.mean for each in rated.values() if each.utility), default=0)
        names = {id: version.agent for id, version in versions.items()}
        everyone.sort(key=lambda id: (*_by_utility(rated[id], lowest), names.get(id, ""), id))
    ranked = [id for id in everyone if id in versions]
    rows = {id: _fields(versions[id], rated[id], id == anchor, rank_by) for id in ranked}
    for id, row in rows.items():
        row |= more_fields(id)
    if by_lower_end or of_schedule.get("stages"):
        ranked.sort(key=lambda id: rows[id].get("seed", 0))
        ranked.sort(
            key=lambda id: ranked_figures(rows[id], rank_by, by_lower_end) or (), reverse=True
        )
        everyone = []
    followers = dict(pairwise(everyone))
    for id, below in zip_longest(ranked, ranked[1:]):
        if below is None or followers.get(id) != below:
            rows[id]["superiority"] = None
    return Leaderboard.from_rows(
        [rows[id] for id in ranked],
        matches=ratings.matches,
        distinct_matches=ratings.distinct_matches,
        seat_advantages=ratings.seat_advantages,
        circle=[ranked.index(id) for id in ratings.circle if versions.keys() >= {*ratings.circle}],
        rank_by=rank_by,
        by_lower_end=by_lower_end,
        **of_schedule,
    )


def standing_of(version: Version, rating: "Rating | None") -> Standing:
    """One version's figures, without a name or a place."""
    if rating is None:
        return Standing(version.agent, version.label)
    return Standing(**_fields(version, rating, False, RankBy.ELO))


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


def _by_utility(rating: Rating, lowest: float) -> tuple[float, float]:
    """A sort key. An agent whose opponents always left is just ahead of the lowest mean."""
    if rating.utility:
        return -round(rating.utility.mean, 9), 1
    return (math.inf, 0) if rating.score is None else (-round(lowest, 9), -rating.score)


def _fields(version: Version, rating: Rating, is_anchor: bool, rank_by: RankBy) -> dict[str, Any]:
    bound = "at_least" if rating.score else "at_most"
    utilities = {}
    if utility := rating.utility:
        utilities["mean_utility"] = round(utility.mean, 9) or 0.0
        if utility.margin is not None:
            utilities["utility_low"] = round(utility.mean - utility.margin, 6)
            utilities["utility_high"] = round(utility.mean + utility.margin, 6)
    ranked = utility if rank_by is RankBy.UTILITY else rating
    superiority = ranked.superiority if ranked else None
    return {
        "agent": version.agent,
        "version": version.label,
        "version_id": version.id,
        "elo": round(rating.elo, 2) or 0.0,  # Never -0.0.
        "elo_low": round(rating.low, 2) or 0.0,
        "elo_high": round(rating.high, 2) or 0.0,
        **rating.record._asdict(),
        "by_seat": seat_records(rating.by_seat),
        "score": None if rating.score is None else round(rating.score, 6),
        "group": rating.group,
        "tier": rating.tier,
        "bound": bound if rating.is_bound else None,
        "superiority": None if superiority is None else round(superiority, 4),
        "best_place": ranked.best_place if ranked else None,
        "worst_place": ranked.worst_place if ranked else None,
        "anchored": is_anchor,
        **utilities,
    }
