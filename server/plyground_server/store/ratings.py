"""Fits, stores and reads a tournament's ratings and their history."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from plyground_server.ratings.elo import Rating, Ratings, fit_ratings
from plyground_server.ratings.totals import Record
from plyground_server.store.models import EntryRow, MatchRow, PairingRow, RatingRow, TournamentRow
from plyground_server.store.totals import count_pairs, played_matches, stored_totals

# A tournament with more rounds than this keeps its history at evenly spaced ones.
_MOST_CHECKPOINTS = 100


@dataclass(frozen=True)
class Refit:
    tournament_id: int
    revision: int
    by_round: dict[int, Ratings]


def stale_tournaments(session: Session) -> Sequence[int]:
    is_stale = TournamentRow.rated_revision != TournamentRow.revision
    return session.scalars(select(TournamentRow.id).where(is_stale)).all()


def refit(session: Session, tournament_id: int) -> Refit:
    """Fits the current ratings, and the history back to the earliest round that has changed."""
    tournament = session.get_one(TournamentRow, tournament_id)
    ours = MatchRow.tournament_id == tournament_id
    is_new = MatchRow.revision > tournament.rated_revision
    last = session.scalar(select(func.max(MatchRow.round)).where(ours)) or 1
    # Adding 0 makes SQLite find the new matches by revision, and not walk all by round.
    first_changed = session.scalar(select(func.min(MatchRow.round + 0)).where(ours, is_new)) or last

    rounds = tournament.settings["rounds"]
    step = math.ceil(rounds / _MOST_CHECKPOINTS)
    field = session.scalars(
        select(EntryRow.version_id).filter_by(tournament_id=tournament_id)
    ).all()
    totals = stored_totals(session, PairingRow.tournament_id == tournament_id)
    by_round = {}
    for checkpoint in range(math.ceil(last / step) * step, first_changed - 1, -step):
        later = MatchRow.round.between(checkpoint + 1, checkpoint + step)
        totals -= count_pairs(played_matches(session, ours, later))
        by_round[min(checkpoint, rounds)] = fit_ratings(field, totals)
    return Refit(tournament_id, tournament.revision, by_round)


def save(session: Session, fitted: Refit) -> None:
    tournament = session.get_one(TournamentRow, fitted.tournament_id)
    current = fitted.by_round[max(fitted.by_round)]
    tournament.rated_revision = fitted.revision
    tournament.rated_matches = current.matches
    tournament.first_move_advantage = current.first_move_advantage

    ours = RatingRow.tournament_id == tournament.id
    session.execute(delete(RatingRow).where(ours, RatingRow.round >= min(fitted.by_round)))
    rows = [
        {
            "tournament_id": tournament.id,
            "round": round,
            "version_id": version_id,
            "elo": rating.elo,
            "margin": rating.margin,
            **rating.record._asdict(),
        }
        for round, ratings in fitted.by_round.items()
        for version_id, rating in ratings.by_version.items()
    ]
    if rows:
        session.execute(insert(RatingRow), rows)


def stored_ratings(session: Session, tournament: TournamentRow) -> Ratings:
    ours = RatingRow.tournament_id == tournament.id
    current = select(func.max(RatingRow.round)).where(ours).scalar_subquery()
    rows = session.scalars(select(RatingRow).where(ours, RatingRow.round == current))
    return Ratings(
        {r.version_id: Rating(r.elo, r.margin, Record(r.wins, r.draws, r.losses)) for r in rows},
        tournament.first_move_advantage,
        tournament.rated_matches,
    )
