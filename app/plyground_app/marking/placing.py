"""Finds each student's place, in a tournament that has no references."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from plyground_app.marking.grade_sheet import Placing
from plyground_server.results.brackets import stage_name
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.standings import Standing


def placings(board: Leaderboard, version_ids: Collection[int]) -> dict[int, Placing]:
    """Place these versions among themselves, so that replaced code takes nobody's place."""
    counted = [row for row in board.standings if row.version_id in version_ids]
    others = [row for row in board.standings if row.version_id not in version_ids]
    return {
        row.version_id: _placing(_without(row, others, len(counted)), len(board.stages))
        for row in counted
    }


def _without(row: Standing, others: Sequence[Standing], size: int) -> Standing:
    """Take other rows out of a standing's places. Where in doubt, the interval is widened."""
    place = row.place - sum(other.place < row.place for other in others)
    best, worst = row.best_place, row.worst_place
    if best and worst and others:
        may_be_ahead = sum((other.best_place or worst) < worst for other in others)
        are_ahead = sum((other.worst_place or best) < best for other in others)
        best, worst = max(best - may_be_ahead, 1), min(worst - are_ahead, size)
    return replace(row, place=place, best_place=best, worst_place=worst)


def _placing(row: Standing, stages: int) -> Placing:
    is_rated, stage = row.score is not None, None
    if row.stage:
        stage = "Winner" if row.stage > stages else stage_name(row.stage, stages)
    if not (is_rated or stage or row.points):
        return Placing(wins=0, draws=0, losses=0)
    return Placing(
        place=row.place,
        likely_place=row.likely_places,
        best_place=row.best_place,
        worst_place=row.worst_place,
        elo=row.elo if is_rated else None,
        elo_low=row.elo_low if is_rated and row.bound != "at_most" else None,
        elo_high=row.elo_high if is_rated and row.bound != "at_least" else None,
        mean_utility=row.mean_utility,
        wins=row.wins,
        draws=row.draws,
        losses=row.losses,
        points=row.points,
        stage=stage,
    )
