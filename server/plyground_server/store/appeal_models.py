"""The tables of appeals. Rows are added to them, and are never changed or deleted."""

import enum
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from plyground_server.store.columns import now
from plyground_server.store.models import Base as Base


class Action(enum.StrEnum):
    RE_MARK = "re-mark"
    CORRECTION = "correction"  # A re-mark from code that the instructor gave.
    VOID = "void"
    MARK = "mark"
    LATE_PENALTY = "late-penalty"
    WITHDRAWAL = "withdrawal"


class AppealRow(Base):
    """One decision of an instructor's, about one student or team."""

    __tablename__ = "appeals"

    id: Mapped[int] = mapped_column(primary_key=True)
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), index=True)
    sheet: Mapped[int]  # The number of the first grade sheet in which the appeal counts.
    made_at: Mapped[datetime] = mapped_column(default=now)
    made_by: Mapped[str]  # The login name of the user who ran the command.
    action: Mapped[str]  # An `Action`.
    subject: Mapped[str]  # A student's id, or a team's name.
    reason: Mapped[str]

    # A mark is in points. A late penalty is in points, or in percent of the student's mark.
    points: Mapped[float | None]
    out_of: Mapped[float | None]  # Full marks, at the time when the points were given.
    percent: Mapped[float | None]
    match_id: Mapped[int | None]  # The match that a void names.
    withdrawn_id: Mapped[int | None]  # The appeal that a withdrawal names.

    # A correction has these. The submitted version is None if the student's files gave no agent.
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    submitted_version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    entry: Mapped[str] = mapped_column(default="")
    notes: Mapped[list[str]] = mapped_column(JSON, default=list)


class AppealTotalRow(Base):
    """A student's total before and after an appeal. It is added once the later total is known."""

    __tablename__ = "appeal_totals"

    appeal_id: Mapped[int] = mapped_column(ForeignKey("appeals.id"), primary_key=True)
    student: Mapped[str] = mapped_column(primary_key=True)
    before: Mapped[float | None]
    after: Mapped[float]


class VoidedMatchRow(Base):
    """A match that an appeal made void, with the rows that it had in three tables."""

    __tablename__ = "voided_matches"

    id: Mapped[int] = mapped_column(ForeignKey("void_attempts.id"), primary_key=True)
    appeal_id: Mapped[int] = mapped_column(ForeignKey("appeals.id"), index=True)
    match: Mapped[dict[str, Any]] = mapped_column(JSON)
    seats: Mapped[list[Any]] = mapped_column(JSON)
    logs: Mapped[list[Any]] = mapped_column(JSON)
