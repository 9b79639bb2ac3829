"""Fills in one column of a table of grades that the instructor downloaded from their platform."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from plyground_app.events import notify, warn
from plyground_app.marking.grade_sheet import GradeSheet, Mark
from plyground_app.marking.platforms.recipients import some
from plyground_app.marking.roster import Listed, RosterTable
from plyground_common.errors import SpecError
from plyground_common.text_files import read_bytes
from plyground_common.wording import brief, count, number, printable

_GRADE = re.compile(r"(?P<whole>\d+|\d{1,3}([., ]\d{3})+(?=[.,]))([.,](?P<fraction>\d+))?")
_ROWS_SHOWN = 10


@dataclass(frozen=True)
class GradeBook:
    """A roster, and what its platform's importer makes of it."""

    table: RosterTable
    headings: list[str]
    column: int  # The one to fill in.
    maximum: str  # The assignment's points, as the file writes them. Empty if it does not say.
    columns: Sequence[int]  # Those to write.
    separator: str  # The one to write.
    closed: Collection[int]  # The lines of students who are excused, unassigned or locked.
    allows_extra: bool  # Whether the importer takes a grade above the maximum.


class FilledBook(NamedTuple):
    text: str
    separator: str
    graded: set[str]  # The ids of the students whose cell holds their mark.


def as_grade(cell: str) -> float | None:
    """Read a number in any language. As in Canvas, its last . or , is the decimal mark."""
    found = _GRADE.fullmatch(cell)
    if not found:
        return None
    whole = re.sub(r"\D", "", found["whole"])
    return float(f"{whole}.{found['fraction'] or 0}")


def fill_in(book: GradeBook, sheet: GradeSheet, existing_grades: str | None) -> FilledBook:
    """`existing_grades` is "keep" or "replace". With neither, a grade that differs is refused."""
    grades = _scaled_totals(book, sheet)
    students = [student for student in book.table.students if student.id in grades]
    closed = [student for student in students if student.row.line in book.closed]
    students = [student for student in students if student.row.line not in book.closed]
    differing = [student for student in students if _differs(book, student, grades[student.id])]
    if differing and not existing_grades:
        raise _refusal_to_replace(book, differing, grades)
    kept = {student.id for student in differing if existing_grades == "keep"}
    students = [student for student in students if student.id not in kept]

    heading = printable(book.headings[book.column])
    notify(f"{heading} has the marks of {count(len(students), 'student')}, {_scale(book, sheet)}.")
    if closed:
        ids = some([student.id for student in closed])
        notify(f"Left out {ids}: excused, not assigned or locked.")
    if kept:
        notify(f"Kept the grades of {some(sorted(kept))}.")
    if len(book.columns) < len(book.headings):
        notify(
            f"The other columns of {book.table.path} are left out. Importing them would undo "
            "any grade that was changed after the download."
        )
    graded = {student.id for student in students}
    _warn_of_absentees(book, sheet, graded)
    by_line = {student.row.line: grades[student.id] for student in students}
    return FilledBook(_as_text(book, by_line), book.separator, graded)


def _is_absent(mark: Mark) -> bool:
    """Such a student gets no grade, since they may have a partner, an extension or a later file."""
    return mark.status == "no submission" and not mark.appeals


def _scaled_totals(book: GradeBook, sheet: GradeSheet) -> dict[str, float]:
    if not sheet.full_marks:
        raise SpecError("Every weight is 0, so there are no grades. Give other weights.")
    maximum = as_grade(book.maximum)
    factor = maximum / sheet.full_marks if maximum else 1
    marks = (mark for mark in sheet.marks if not _is_absent(mark))
    grades = {mark.id: round(mark.total * factor, 2) for mark in marks if mark.total is not None}
    above = [id for id, grade in grades.items() if maximum is not None and grade > maximum]
    if above and not book.allows_extra:
        raise SpecError(
            f"The platform would ignore the grades of {some(above)}, which are above the "
            f"assignment's maximum of {book.maximum}."
        )
    return grades


def _scale(book: GradeBook, sheet: GradeSheet) -> str:
    maximum, ours = as_grade(book.maximum), number(sheet.full_marks)
    if not maximum:
        return f"out of {ours}, since {book.table.path} gives no maximum"
    if number(maximum) == ours:
        return f"out of {ours}"
    return f"scaled from {ours} to its {number(maximum)} points"


def _differs(book: GradeBook, student: Listed, grade: float) -> bool:
    cell = student.row.cell(book.column)
    return bool(cell) and as_grade(cell) != grade


def _refusal_to_replace(
    book: GradeBook, students: Sequence[Listed], grades: dict[str, float]
) -> SpecError:
    lines = [
        f"  line {row.line}: {brief(name or id)} has {brief(row.cell(book.column))}, "
        f"and would get {number(grades[id])}"
        for id, name, row in students[:_ROWS_SHOWN]
    ]
    return SpecError(
        f"In {book.table.path}, {count(len(students), 'student has', 'students have')} another "
        f"grade for {brief(book.headings[book.column])} already. Add --existing-grades replace, "
        "or --existing-grades keep.\n" + "\n".join(lines)
    )


def _warn_of_absentees(book: GradeBook, sheet: GradeSheet, graded: Collection[str]) -> None:
    listed = book.table.names
    closed = {student.id for student in book.table.students if student.row.line in book.closed}
    if absent := [mark.id for mark in sheet.marks if _is_absent(mark) and mark.id not in closed]:
        has_teams = any(mark.team for mark in sheet.marks)
        hint = "" if has_teams else " If they worked in teams, run the class with --teams."
        warn(
            f"no submission was found for {some(absent)}, so they get no grade.{hint} To give them "
            "0, use `plyground appeal ID… --mark 0 --reason TEXT`, and report again."
        )
    refused = (mark for mark in sheet.marks if mark.status == "not entered" and not mark.total)
    if zeros := [mark.id for mark in refused if mark.id in graded]:
        warn(f"the grade of {some(zeros)} is 0, since no agent was entered. The sheet says why.")
    if unlisted := [mark.id for mark in sheet.marks if mark.id not in listed]:
        warn(f"{book.table.path} has no row for {some(unlisted)}, so they get no grade.")


def _as_text(book: GradeBook, grades: dict[int, float]) -> str:
    """`grades` is by line. Other cells are not escaped, since the importer would store that."""
    original, rows = read_bytes(book.table.path), book.table.layout.rows
    samples = [book.maximum, *(row.cell(book.column) for row in rows)]
    decimal_marks = (found[1] for cell in samples if (found := re.search(r"([.,])\d+$", cell)))
    decimal_mark = next(decimal_marks, ".")

    text = io.StringIO()
    if original.startswith(codecs.BOM_UTF8):
        text.write("\ufeff")
    ending = "\r\n" if original.endswith(b"\r\n") else "\n"
    writer = csv.writer(text, delimiter=book.separator, lineterminator=ending)
    writer.writerow(book.headings[column] for column in book.columns)
    for row in rows:
        cells = dict(enumerate(row.cells))
        if row.line in grades:
            cells[book.column] = f"{grades[row.line]:.2f}".replace(".", decimal_mark)
        writer.writerow(cells.get(column, "") for column in book.columns)
    return text.getvalue()
