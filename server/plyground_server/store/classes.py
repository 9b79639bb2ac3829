"""Tournaments that mark a class."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, defer

from plyground_server.identity import Version
from plyground_server.records import ScheduleKind, State, Submission
from plyground_server.store import tournaments
from plyground_server.store.columns import now
from plyground_server.store.models import EntryRow, ProgramRow, SubmissionRow, TournamentRow


def class_tournaments(session: Session) -> Sequence[TournamentRow]:
    """The tournaments that mark a class, the most recently run first."""
    was_run = (TournamentRow.enrolled_at.is_not(None), TournamentRow.state != State.CANCELLED)
    query = select(TournamentRow).where(*was_run).order_by(TournamentRow.enrolled_at.desc())
    return session.scalars(query).all()


def last_marked(session: Session) -> int:
    """The id of the class that was run last, or else 0."""
    return next((row.id for row in class_tournaments(session)), 0)


def options_of(session: Session, tournament_id: int) -> set[str]:
    """The options that affect results, with which a tournament's active agents were entered."""
    active = select(EntryRow.version_id).filter_by(tournament_id=tournament_id, retired=False)
    query = select(ProgramRow).where(ProgramRow.version_id.in_(active))
    options = set()
    for row in session.scalars(query.options(defer(ProgramRow.snapshot))):
        if row.is_unaided:
            options.add("--unaided")
        if row.image and row.command:  # An image that runs its own command is an agent.
            options.add("--isolate")
        options |= {f"--env {name}" for name in [*row.variables, *row.passed_names]}
    return options


def enrol(
    session: Session,
    tournament_id: int,
    submissions: Sequence[Submission],
    field: tuple[Sequence[Version], Sequence[Version]],
) -> None:
    """Replace a class's submissions and its `field`, which is its agents and its references.

    A Swiss tournament or a knockout keeps the field that it began with.
    """
    row = tournaments.find(session, tournament_id)
    if not ScheduleKind(row.settings["schedule"]).has_stages:
        tournaments.replace_field(session, tournament_id, *field)
    row.enrolled_at = now()
    session.execute(delete(SubmissionRow).filter_by(tournament_id=tournament_id))
    session.add_all(SubmissionRow(tournament_id=tournament_id, **asdict(s)) for s in submissions)


def submissions_of(session: Session, tournament_id: int) -> list[Submission]:
    columns = [getattr(SubmissionRow, field.name) for field in fields(Submission)]
    query = select(*columns).filter_by(tournament_id=tournament_id).order_by(SubmissionRow.student)
    return [as_submission(row._asdict()) for row in session.execute(query)]


def as_submission(stored: dict[str, Any]) -> Submission:
    values: dict[str, Any] = stored | {"notes": tuple(stored["notes"])}
    return Submission(**values)
