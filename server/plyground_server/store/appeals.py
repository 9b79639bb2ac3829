"""Adds to a class's record of appeals, and reads it."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_common.errors import NotFound
from plyground_server.store.appeal_models import Action, AppealRow, AppealTotalRow


def add(session: Session, appeal: AppealRow) -> AppealRow:
    session.add(appeal)
    session.flush()
    return appeal


def find(session: Session, appeal_id: int) -> AppealRow:
    appeal = session.get(AppealRow, appeal_id)
    if appeal is None:
        raise NotFound(f"There is no appeal {appeal_id}. `plyground appeal` lists them.")
    return appeal


def appeals_of(session: Session, tournament_id: int, sheet: int = 0) -> Sequence[AppealRow]:
    """The appeals that were made up to a sheet, the oldest first. Sheet 0 is the latest."""
    query = select(AppealRow).filter_by(tournament_id=tournament_id).order_by(AppealRow.id)
    return session.scalars(query.where(AppealRow.sheet <= sheet) if sheet else query).all()


def standing(appeals: Sequence[AppealRow]) -> list[AppealRow]:
    """Leave out the withdrawals, and the appeals that they name."""
    withdrawn = {appeal.withdrawn_id for appeal in appeals}
    return [a for a in appeals if a.id not in withdrawn and a.action != Action.WITHDRAWAL]


def corrections(appeals: Sequence[AppealRow]) -> dict[str, AppealRow]:
    """The correction whose code counts, for each student or team that has one."""
    return {a.subject: a for a in standing(appeals) if a.action == Action.CORRECTION}


def last_re_marks(appeals: Sequence[AppealRow]) -> dict[str, int]:
    """The id of the last appeal that had a student or team marked again, from any code."""
    actions = (Action.RE_MARK, Action.CORRECTION)
    return {appeal.subject: appeal.id for appeal in standing(appeals) if appeal.action in actions}


def totals_of(session: Session, tournament_id: int) -> Iterable[AppealTotalRow]:
    query = select(AppealTotalRow).join(AppealRow).filter_by(tournament_id=tournament_id)
    return session.scalars(query.order_by(AppealTotalRow.student))
