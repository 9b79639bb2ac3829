"""Moodle's grading worksheet, and the folders that its upload of feedback files takes.

The rules are those of the importers in Moodle's mod/assign/feedback, `offline` and `file`.
"""

import itertools
import re
import string
from collections.abc import Collection, Sequence

from plyground_app.events import warn
from plyground_app.inputs.table_files import Row, plain_heading
from plyground_app.marking.grade_sheet import Mark
from plyground_app.marking.platforms.grade_books import GradeBook, as_grade
from plyground_app.marking.platforms.recipients import shared_marks, warn_of_missed
from plyground_app.marking.roster import Listed, RosterTable
from plyground_app.submissions.ids import name_words
from plyground_common.errors import SpecError
from plyground_common.wording import brief
from plyground_server.records import Submission

_PARTICIPANT = re.compile(r"\D+(\d+)")
# These words are translated. In any other language, the grade's column is found by its place.
_GRADE = {"grade", "bewertung", "note", "calificación", "nota", "valutazione", "cijfer", "оценка"}
_STATUS = {"status", "statut", "estado", "stato", "статус"}
_NO = {"no", "nein", "non", "não", "nee", "нет"}


def read_worksheet(table: RosterTable, title: str | None) -> GradeBook | None:
    """Return None if the grade is not in points.

    After the grade come its maximum or scale, any workflow state, and whether it may change.
    """
    header, rows = _header(table), [student.row for student in table.students]
    column = _grade_column(table, header, rows, title)
    maximum = rows[0].cell(column + 1)
    if any(row.cell(column + 1) for row in rows) and not _is_maximum(rows, column + 1):
        warn(
            f"no grades were written, since in {table.path} the column after "
            f"{brief(header.cell(column))} is not one maximum grade. If the assignment uses a "
            "scale, set its grade type to Point, and download the worksheet again."
        )
        return None
    if len(header.cells) < column + 4:
        warn(
            f"{table.path} lacks columns that follow the grade in Moodle's download. Moodle "
            'refuses a worksheet without "Last modified (grade)".'
        )
    locked = {
        row.line
        for row in rows
        if any(plain_heading(row.cell(column + after)) in _NO for after in (2, 3))
    }
    return GradeBook(
        table=table,
        headings=header.cells,
        column=column,
        maximum=maximum,
        columns=range(len(header.cells)),
        separator=table.layout.separator.replace("|", ","),
        closed=locked,
        allows_extra=False,
    )


def feedback_folders(
    marks: Sequence[Mark],
    submissions: Sequence[Submission],
    returned: Collection[str],
    table: RosterTable,
) -> dict[str, Mark]:
    """Return the mark whose feedback belongs in each folder, for the ids in `returned`."""
    numbers = {student.id: _participant(student.row) for student in table.students}
    if _has_no_groups(_header(table)) or _is_exported_by_participant(submissions, table):
        listed = (mark for mark in marks if mark.id in returned and mark.id in numbers)
        return {_folder(mark.name, numbers[mark.id]): mark for mark in listed}
    # The worksheet may be filtered, so the ids from the run count as participants' numbers too.
    owners = {mark.id: mark.id for mark in marks} | {number: id for id, number in numbers.items()}
    return {
        _folder(mark.team or mark.name, submission.platform_id): mark
        for submission, mark in shared_marks(marks, _safe_groups(submissions, owners), returned)
    }


def _safe_groups(submissions: Sequence[Submission], owners: dict[str, str]) -> list[Submission]:
    """Return the submissions whose number can lead to nobody outside their team.

    In a group assignment, some versions read it as a group's, and others as a participant's.
    `owners` has the id of the student with each participant's number.
    """
    safe, unnumbered, ambiguous = [], [], []
    for each in submissions:
        if each.platform != "moodle" or not each.platform_id.isdecimal():
            unnumbered.append(each)
        elif each.platform_id in owners and owners[each.platform_id] not in each.student_ids:
            ambiguous.append(each)
        else:
            safe.append(each)
    warn_of_missed(
        unnumbered, "the assignment may be for groups, and no export from Moodle gave their number"
    )
    warn_of_missed(
        ambiguous,
        "their group's number is also another student's, who would get it in some versions of "
        "Moodle",
    )
    return safe


def _is_exported_by_participant(submissions: Sequence[Submission], table: RosterTable) -> bool:
    """Before version 4.1, Moodle numbers participants even in a group assignment."""
    rows = {_participant(student.row): student for student in table.students}
    exported = [each for each in submissions if each.platform == "moodle"]
    return bool(exported) and all(
        each.platform_id in rows and _is_named_after(each, rows[each.platform_id])
        for each in exported
    )


def _is_named_after(submission: Submission, student: Listed) -> bool:
    """Whether the folder has the student's name, or with anonymous marking, "Participant"."""
    words = name_words(student.name or student.row.cell(0).rstrip(string.digits))
    is_member = student.id in submission.student_ids
    return is_member and set(words) <= set(name_words(submission.platform_file))


def _folder(name: str, number: str) -> str:
    """Moodle splits the folder's name at each _. Before version 4.1, it needs the last one too."""
    words = re.sub(r"[\W_]+", " ", name)[:50].strip()
    return f"{words or 'Participant'}_{number}_assignsubmission_file_"


def _participant(row: Row) -> str:
    found = _PARTICIPANT.fullmatch(row.cell(0))
    return found[1] if found else ""


def _header(table: RosterTable) -> Row:
    if not table.layout.header or not all(_participant(s.row) for s in table.students):
        raise SpecError(
            f"{table.path} is not a Moodle grading worksheet, whose rows begin like "
            '"Participant 71". Download one from the assignment\'s submissions.'
        )
    return table.layout.header


def _has_no_groups(header: Row) -> bool:
    """A group's column would be between the status and the grade."""
    pairs = itertools.pairwise(map(plain_heading, header.cells))
    return any(first in _STATUS and second in _GRADE for first, second in pairs)


def _grade_column(table: RosterTable, header: Row, rows: Sequence[Row], title: str | None) -> int:
    titles = {plain_heading(title)} if title else _GRADE
    columns = range(1, len(header.cells))
    fitting = [column for column in columns if plain_heading(header.cell(column)) in titles]
    if len(fitting) != 1 and not title:
        fitting = [column for column in fitting or columns if _is_before_maximum(rows, column)]
    if len(fitting) != 1:
        problem = f"no single column called {brief(title)!r}" if title else "no clear grade column"
        choices = "".join(f"\n  {brief(header.cell(column))}" for column in columns)
        raise SpecError(f"{table.path} has {problem}. Give --column one of these:{choices}")
    return fitting[0]


def _is_before_maximum(rows: Sequence[Row], column: int) -> bool:
    """True for a column of grades or blanks, if the maximum and then a word follow it."""
    holds_grades = all(as_grade(row.cell(column) or "0") is not None for row in rows)
    has_words = all(any(map(str.isalpha, row.cell(column + 2))) for row in rows)
    return holds_grades and _is_maximum(rows, column + 1) and has_words


def _is_maximum(rows: Sequence[Row], column: int) -> bool:
    values = {as_grade(row.cell(column)) for row in rows}
    return len(values) == 1 and None not in values
