"""Keeps students' ids out of what a reading session shows.

A query that the public can reach selects `shown_name` and `shown_label`, never the stored columns.
"""

from functools import cache

from sqlalchemy import ColumnElement, Select, Text, case, cast, false, func, or_, select
from sqlalchemy.orm import Session, aliased

from plyground_server.identity import Pseudonyms
from plyground_server.store.appeal_models import AppealRow
from plyground_server.store.models import (
    IS_REMOTE,
    AgentRow,
    EntryRow,
    SubmissionRow,
    TournamentRow,
    VersionRow,
)


def use_pseudonyms(session: Session, who: Pseudonyms) -> None:
    """Choose whose names are hidden for the rest of the session. A new session hides none."""
    session.info[Pseudonyms] = who


def pseudonyms_of(session: Session) -> Pseudonyms:
    who: Pseudonyms = session.info.get(Pseudonyms, Pseudonyms.NOBODY)
    return who


def is_hidden(session: Session) -> ColumnElement[bool]:
    """The condition that an `AgentRow` goes by its pseudonym in this session."""
    return _is_among(pseudonyms_of(session))


def shown_name(session: Session) -> ColumnElement[str]:
    """The column that takes the place of `AgentRow.name`."""
    return case((is_hidden(session), AgentRow.pseudonym), else_=AgentRow.name)


def shown_label(session: Session) -> ColumnElement[str]:
    """The column that takes the place of `VersionRow.label`, which a remote agent chooses."""
    return case((IS_REMOTE & is_hidden(session), cast(VersionRow.id, Text)), else_=VersionRow.label)


def is_student(session: Session, name: str) -> bool:
    query = select(AgentRow.id).where(AgentRow.name == name, _is_among(Pseudonyms.STUDENTS))
    return session.scalar(query) is not None


@cache
def _is_among(who: Pseudonyms) -> ColumnElement[bool]:
    if who is Pseudonyms.NOBODY:
        return false()
    students = or_(
        AgentRow.name.in_(select(SubmissionRow.student)),
        AgentRow.name.in_(select(AppealRow.subject)),  # An appeal may have brought all their code.
        AgentRow.id.in_(_former_students()),
    )
    if who is Pseudonyms.STUDENTS:
        return students
    return or_(students, AgentRow.id.not_in(_references()))


def _former_students() -> Select[int]:
    """Select the agents that have left a class, whose matches remain without a submission."""
    entry, version, tournament = aliased(EntryRow), aliased(VersionRow), aliased(TournamentRow)
    return (
        select(version.agent_id)
        .join(entry, entry.version_id == version.id)
        .join(tournament, tournament.id == entry.tournament_id)
        .where(tournament.enrolled_at.is_not(None), ~entry.is_reference)
        .group_by(entry.tournament_id, version.agent_id)
        .having(func.count(case((~entry.retired, 1))) == 0)
    )


def _references() -> Select[int]:
    entry, version = aliased(EntryRow), aliased(VersionRow)
    entered = select(version.agent_id).join(entry, entry.version_id == version.id)
    return entered.where(entry.is_reference)
