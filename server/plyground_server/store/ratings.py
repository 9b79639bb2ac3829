"""Fits, stores and reads a tournament's ratings and their history."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from sqlalchemy import Row, delete, func, insert, select
from sqlalchemy.orm import Session

from plyground_server.ratings.fitted import MeanUtility, Rating, Ratings
from plyground_server.ratings.scale import Method
from plyground_server.ratings.totals import Record, Repeats, Totals
from plyground_server.records import RankBy, ScheduleKind
from plyground_server.store.derived_models import RatingRow
from plyground_server.store.models import AgentRow, EntryRow, MatchRow, TournamentRow, VersionRow
from plyground_server.store.pseudonyms import shown_name
from plyground_server.store.totals import (
    count_repeats,
    count_rotations,
    rebuild_totals,
    stored_repeats,
    stored_totals,
)

# A tournament with more rounds than this keeps its history at evenly spaced rounds.
_MOST_CHECKPOINTS = 100
_FIGURES = (
    "elo",
    "low",
    "high",
    "group",
    "tier",
    "superiority",
    "score",
    "best_place",
    "worst_place",
)
_UTILITY_COLUMNS = ["utility", *(f"utility_{name}" for name in MeanUtility._fields[1:])]


@dataclass(frozen=True)
class Refit:
    tournament_id: int
    revision: int
    by_round: dict[int, Ratings]


def stale_tournaments(session: Session) -> Sequence[int]:
    is_stale = TournamentRow.rated_revision != TournamentRow.revision
    return session.scalars(select(TournamentRow.id).where(is_stale)).all()


def field_of(session: Session, tournament_ids: Sequence[int]) -> dict[int, str]:
    """The agent's name for the id of each version that was entered, sorted by name."""
    entered = select(EntryRow.version_id).where(EntryRow.tournament_id.in_(tournament_ids))
    query = select(shown_name(session), VersionRow.id).join_from(VersionRow, AgentRow)
    query = query.where(VersionRow.id.in_(entered))
    return {id: name for name, id in sorted(session.execute(query))}


def method_for(session: Session, tournament: TournamentRow) -> Method:
    """How a tournament's stored ratings are fitted."""
    settings, hidden = tournament.settings, frozenset[int]()
    if settings["schedule"] == ScheduleKind.LADDER:
        retired = select(EntryRow.version_id).filter_by(tournament_id=tournament.id, retired=True)
        hidden = frozenset(session.scalars(retired))
    return Method(
        estimates_spread=settings["schedule"] != ScheduleKind.ROUND_ROBIN,
        with_utilities=tournament.has_margins or settings["rank_by"] == RankBy.UTILITY,
        hidden=hidden,
    )


def fit_totals(
    field: dict[int, str], seats: int, totals: Totals, repeats: Repeats, method: Method
) -> Ratings:
    # These import NumPy, which reading stored ratings does without.
    from plyground_server.ratings.elo import fit_ratings
    from plyground_server.ratings.evidence import evidence_of

    return fit_ratings(field, evidence_of(list(field), seats, totals, repeats), method)


def refit(session: Session, tournament_id: int) -> Refit:
    """Fit the current ratings, and the history back to the earliest round that has changed."""
    tournament = session.get_one(TournamentRow, tournament_id)
    in_tournament = MatchRow.tournament_id == tournament_id
    is_new = MatchRow.revision > tournament.rated_revision
    last = session.scalar(select(func.max(MatchRow.round)).where(in_tournament)) or 1
    # Adding 0 makes SQLite find the new matches by revision, instead of scanning by round.
    earliest_new = select(func.min(MatchRow.round + 0)).where(in_tournament, is_new)
    first_changed = session.scalar(earliest_new) or last

    rounds = tournament.settings["rounds"]
    if tournament.settings["schedule"] != ScheduleKind.ROUND_ROBIN:  # Its last round is not known.
        rounds = _MOST_CHECKPOINTS * 2 ** ((last - 1) // _MOST_CHECKPOINTS).bit_length()
    step = math.ceil(rounds / _MOST_CHECKPOINTS)
    method = method_for(session, tournament)
    field = field_of(session, [tournament_id])
    totals = stored_totals(session, [tournament_id])
    repeats = stored_repeats(session, [tournament_id])
    by_round: dict[int, Ratings] = {}
    for checkpoint in range(math.ceil(last / step) * step, first_changed - 1, -step):
        later = MatchRow.round.between(checkpoint + 1, checkpoint + step)
        totals -= count_rotations(session, in_tournament, later)
        if repeats:
            repeats -= count_repeats(session, in_tournament, later)
        fitted = fit_totals(field, tournament.seats, totals, repeats, method)
        by_round[min(checkpoint, rounds)] = fitted
        method = Method(spread=fitted.spread, with_places=False)  # For the earlier rounds.
    return Refit(tournament_id, tournament.revision, by_round)


def save(session: Session, fitted: Refit) -> None:
    tournament = session.get_one(TournamentRow, fitted.tournament_id)
    current = fitted.by_round[max(fitted.by_round)]
    tournament.rated_revision = fitted.revision
    tournament.rated_matches = current.matches
    tournament.seat_advantages = current.seat_advantages
    tournament.distinct_matches, tournament.circle = current.distinct_matches, current.circle

    in_tournament = RatingRow.tournament_id == tournament.id
    session.execute(delete(RatingRow).where(in_tournament, RatingRow.round >= min(fitted.by_round)))
    rows = [
        {
            "tournament_id": tournament.id,
            "round": round,
            "version_id": version_id,
            "place": place,
            **{name: getattr(rating, name) for name in _FIGURES},
            **rating.record._asdict(),
            "by_seat": rating.by_seat if ratings is current else [],
            **dict(zip(_UTILITY_COLUMNS, rating.utility or repeat(None), strict=False)),
        }
        for round, ratings in fitted.by_round.items()
        for place, (version_id, rating) in enumerate(ratings.by_version.items(), 1)
    ]
    if rows:
        session.execute(insert(RatingRow), rows)


def stored_ratings(session: Session, tournament: TournamentRow) -> Ratings:
    in_tournament = RatingRow.tournament_id == tournament.id
    current = select(func.max(RatingRow.round)).where(in_tournament).scalar_subquery()
    query = select(RatingRow.__table__).order_by(RatingRow.place)
    by_version = {
        row.version_id: Rating(
            **{name: getattr(row, name) for name in _FIGURES},
            record=Record(row.wins, row.draws, row.losses),
            by_seat=[Record(*record) for record in row.by_seat],
            utility=_utility_of(row),
        )
        for row in session.execute(query.where(in_tournament, RatingRow.round == current))
    }
    return Ratings(
        by_version,
        tournament.seat_advantages,
        tournament.rated_matches,
        tournament.distinct_matches,
        tournament.circle,
    )


def _utility_of(row: Row[*tuple[Any, ...]]) -> MeanUtility | None:
    if row.utility is None:
        return None
    return MeanUtility(*(getattr(row, name) for name in _UTILITY_COLUMNS))


def rebuild(session: Session) -> None:
    """Derive all totals and ratings afresh from the matches."""
    rebuild_totals(session)
    session.execute(delete(RatingRow))
    for tournament in session.scalars(select(TournamentRow)).all():
        stored = select(func.count(MatchRow.id)).filter_by(tournament_id=tournament.id)
        tournament.matches_played, tournament.rated_revision = session.scalar(stored) or 0, 0
        save(session, refit(session, tournament.id))
