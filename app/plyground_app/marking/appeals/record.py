"""The record of a class's appeals, with each student's total before and after."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import attrgetter

from sqlalchemy.orm import Session

from plyground_app.marking.adjustments import describe
from plyground_app.marking.grade_sheet import GradeSheet, Placing
from plyground_app.marking.grading import make_sheet
from plyground_app.marking.settings import MarkSettings
from plyground_common.documents import Document, Table
from plyground_common.wording import number, tidy
from plyground_server.queries.marks import MarkedTournament, StudentResults
from plyground_server.store import appeals, tournaments
from plyground_server.store.appeal_models import AppealTotalRow


@dataclass(frozen=True)
class RecordedAppeal:
    """A row of the record: one appeal for one student. Its fields are the keys in JSON."""

    appeal: int
    tournament: int
    sheet: int  # The first in which the appeal counts.
    made_at: datetime
    made_by: str
    action: str
    subject: str  # The student or team that was named.
    student: str  # Empty, with no totals, by place or while the subject has matches to play.
    decision: str
    before: float | None
    after: float | None
    reason: str
    withdrawn_by: int | None


def read_record(session: Session, tournament_id: int) -> list[RecordedAppeal]:
    rows = appeals.appeals_of(session, tournament_id)
    withdrawals = {appeal.withdrawn_id: appeal.id for appeal in rows}
    totals = defaultdict(list)
    for total in appeals.totals_of(session, tournament_id):
        totals[total.appeal_id].append(total)
    return [
        RecordedAppeal(
            appeal=appeal.id,
            tournament=tournament_id,
            sheet=appeal.sheet,
            made_at=appeal.made_at.replace(microsecond=0),
            made_by=appeal.made_by,
            action=appeal.action,
            subject=appeal.subject,
            student=total.student,
            decision=describe(appeal, appeal.out_of or 0),
            before=None if total.before is None else tidy(total.before),
            after=None if total.after is None else tidy(total.after),
            reason=appeal.reason,
            withdrawn_by=withdrawals.get(appeal.id),
        )
        for appeal in rows
        for total in totals[appeal.id] or [AppealTotalRow(student="")]
    ]


def record_document(record: Sequence[RecordedAppeal]) -> Document:
    if not record:
        return ["There are no appeals."]
    headings = [">Appeal", "When (UTC)", "By", "For", "Decision", ">Before", ">After", "Reason"]
    return [
        f"Appeals in tournament {record[0].tournament}",
        Table(headings, [*map(_cells, record)]),
    ]


def note_totals(session: Session, tournament_id: int) -> None:
    """Store the totals before and after each appeal that lacks them, if they are known by now."""
    noted = {total.appeal_id for total in appeals.totals_of(session, tournament_id)}
    waiting = [a for a in appeals.appeals_of(session, tournament_id) if a.id not in noted]
    tournament = tournaments.find(session, tournament_id)
    for sheet, group in groupby(waiting, attrgetter("sheet")):
        made = list(group)
        subjects = {appeal.subject for appeal in made}
        after = sheet_of(MarkedTournament(session, tournament, sheet), subjects)
        if after.is_by_place:
            return
        before = sheet_of(MarkedTournament(session, tournament, sheet - 1), subjects)
        earlier = {mark.id: mark.total for mark in before.marks}
        for appeal in made:
            marks = [mark for mark in after.marks if appeal.subject in (mark.id, mark.team)]
            if all(mark.total is not None for mark in marks):
                session.add_all(
                    AppealTotalRow(
                        appeal_id=appeal.id, student=m.id, before=earlier.get(m.id), after=m.total
                    )
                    for m in marks
                )


def sheet_of(marked: MarkedTournament, subjects: Collection[str]) -> GradeSheet:
    """Make a sheet in which only these students and teams have totals, and nobody has a place."""
    return make_sheet(marked, results_of(marked, subjects), defaultdict(Placing), MarkSettings())


def results_of(marked: MarkedTournament, subjects: Collection[str]) -> dict[str, StudentResults]:
    """Everyone's results by submission. Only the matches of these students and teams are read."""
    teams = {id: s.student for s in marked.enrolment.submissions for id in s.members}
    names = {*subjects, *map(teams.get, subjects)}
    versions = [version for name, version in marked.agents.items() if name in names]
    return {found.submission.student: found for found in marked.student_results(versions)}


def _cells(row: RecordedAppeal) -> list[str]:
    is_teams = row.student not in ("", row.subject)
    withdrawn = f" (withdrawn by {row.withdrawn_by})" if row.withdrawn_by else ""
    return [
        str(row.appeal),
        f"{row.made_at:%Y-%m-%d %H:%M}",
        row.made_by,
        f"{row.student} ({row.subject})" if is_teams else row.subject,
        row.decision + withdrawn,
        *("-" if total is None else number(total) for total in (row.before, row.after)),
        row.reason,
    ]
