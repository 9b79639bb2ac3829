"""Moves the matches that an appeal makes void out of the results, and reads them again."""

from typing import Any

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from plyground_server.store import totals
from plyground_server.store.appeal_models import AppealRow, VoidedMatchRow
from plyground_server.store.models import (
    Base,
    LogRow,
    MatchRow,
    SeatRow,
    TournamentRow,
    VoidAttemptRow,
)


def void_matches(session: Session, appeal: AppealRow, which: ColumnElement[bool]) -> None:
    """Make some matches of the appeal's tournament void, so that a referee plays them again."""
    is_void = (MatchRow.tournament_id == appeal.tournament_id) & which
    rows = session.scalars(select(MatchRow).where(is_void)).all()
    cause = f"Appeal {appeal.id} made it void."
    for row in rows:
        common = {name: getattr(row, name) for name in ("id", "tournament_id", "round", "lineup")}
        session.add(VoidAttemptRow(**common, ended_at=row.ended_at, cause=cause))
    session.flush()
    session.add_all([_copy_of(session, row, appeal) for row in rows])

    with totals.recounting(session, appeal.tournament_id, {row.members for row in rows}):
        ids = [row.id for row in rows]
        session.execute(delete(LogRow).where(LogRow.match_id.in_(ids)))
        session.execute(delete(SeatRow).where(SeatRow.match_id.in_(ids)))
        session.execute(delete(MatchRow).where(MatchRow.id.in_(ids)))
    tournament = session.get_one(TournamentRow, appeal.tournament_id)
    tournament.matches_played -= len(rows)
    tournament.void_attempts += len(rows)
    tournament.revision += 1


def find_match(session: Session, match_id: int) -> MatchRow | None:
    """A voided match, as a row that belongs to no session. None for any other id."""
    voided = session.get(VoidedMatchRow, match_id)
    return _match_of(voided) if voided else None


def find_logs(session: Session, match_id: int) -> list[LogRow]:
    voided = session.get(VoidedMatchRow, match_id)
    return [LogRow(**log) for log in voided.logs] if voided else []


def counted_in(session: Session, tournament_id: int, sheet: int) -> list[MatchRow]:
    """The matches that counted in a grade sheet, and were made void after it."""
    query = select(VoidedMatchRow).join(AppealRow).order_by(VoidedMatchRow.id)
    query = query.where(AppealRow.tournament_id == tournament_id, AppealRow.sheet > sheet)
    by_fixture: dict[object, MatchRow] = {}
    for row in map(_match_of, session.scalars(query)):
        by_fixture.setdefault((row.round, row.lineup), row)  # Its replay may be void too.
    return list(by_fixture.values())


def _copy_of(session: Session, row: MatchRow, appeal: AppealRow) -> VoidedMatchRow:
    match = _values_of(row)
    del match["ended_at"]  # JSON has no times, and the void attempt has this one.
    logs = session.scalars(select(LogRow).filter_by(match_id=row.id).order_by(LogRow.seat))
    return VoidedMatchRow(
        id=row.id,
        appeal_id=appeal.id,
        match=match,
        seats=[_values_of(seat) for seat in row.seats],
        logs=[_values_of(log) for log in logs],
    )


def _values_of(row: Base) -> dict[str, Any]:
    return {column.name: getattr(row, column.name) for column in row.__table__.columns}


def _match_of(voided: VoidedMatchRow) -> MatchRow:
    row = MatchRow(**voided.match, seats=[SeatRow(**seat) for seat in voided.seats])
    row.lineup, row.members = tuple(row.lineup), tuple(row.members)
    return row
