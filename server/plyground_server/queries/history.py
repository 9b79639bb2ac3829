"""Ratings round by round, all on the scale of the latest round.

Each round's stored ratings average 1500 over the versions of a group that are not bounds. That
origin moves when a version stops being a bound or plays its first match, or when two groups meet.
So each round is shifted, until the versions that it shares with the next have the same average.
"""

from collections.abc import Collection

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, aliased

from plyground_server.store.derived_models import RatingRow


def rating_history(
    session: Session, tournament_id: int, version_ids: Collection[int]
) -> dict[int, dict[int, float]]:
    """Each version's Elo by round, except in rounds after which it was only a bound."""
    if not version_ids:
        return {}
    shifts = _shifts_to_latest_scale(session, tournament_id)
    query = select(RatingRow).filter_by(tournament_id=tournament_id).order_by(RatingRow.round)
    query = query.where(RatingRow.version_id.in_(version_ids), _is_estimate(RatingRow))
    history: dict[int, dict[int, float]] = {}
    for row in session.scalars(query):
        elo = row.elo + shifts.get((row.round, row.group), 0.0)
        history.setdefault(row.version_id, {})[row.round] = round(elo, 2)
    return history


def _shifts_to_latest_scale(session: Session, tournament_id: int) -> dict[tuple[int, int], float]:
    """What to add to the stored ratings of each round and group. The latest round is left out."""
    next_round = func.lead(RatingRow.round).over(order_by=RatingRow.round).label("next_round")
    stored_rounds = select(RatingRow.round, next_round).filter_by(tournament_id=tournament_id)
    steps = stored_rounds.group_by(RatingRow.round).subquery()

    before, after = aliased(RatingRow), aliased(RatingRow)
    groups = (before.round, before.group, after.round, after.group)
    mean_changes = (
        select(*groups, func.avg(after.elo - before.elo))
        .select_from(steps)
        .join(before, before.round == steps.c.round)
        .join(after, (after.round == steps.c.next_round) & (after.version_id == before.version_id))
        .where(before.tournament_id == tournament_id, _is_estimate(before))
        .where(after.tournament_id == tournament_id, _is_estimate(after))
        .group_by(*groups)
        .order_by(before.round.desc())
    )
    shifts: dict[tuple[int, int], float] = {}
    for earlier_round, group, later_round, later_group, change in session.execute(mean_changes):
        shifts[earlier_round, group] = change + shifts.get((later_round, later_group), 0.0)
    return shifts


def _is_estimate(rating: type[RatingRow]) -> ColumnElement[bool]:
    """The condition that a version has played, and has neither won nor lost every match."""
    return rating.score.not_in([0, 1])
