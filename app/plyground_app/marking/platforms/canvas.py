"""Canvas's grade book, and the names that its "Re-Upload Submissions" takes.

The rules are those of canvas-lms: lib/gradebook_importer.rb and app/models/abstract_assignment.rb.
"""

import re
from collections.abc import Iterator, Sequence

from plyground_app.inputs.table_files import Row
from plyground_app.marking.platforms.grade_books import GradeBook, as_grade
from plyground_app.marking.platforms.recipients import warn_of_missed
from plyground_app.marking.roster import RosterTable
from plyground_common.errors import SpecError
from plyground_common.wording import brief
from plyground_server.records import Submission

_ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<id>\d+)\)")
# A grading period can give a total a heading such as "Final Score (2025)".
_TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
_CLOSED = ("EX", "N/A")  # The student is excused, or does not have this assignment.


def read_grade_book(table: RosterTable, title: str | None) -> GradeBook:
    """Other assignments are left out. Canvas would undo every change to them since the download."""
    header = table.layout.header or Row(1, [])
    headings = [header.cell(column) for column in range(len(header.cells))]
    starts_well = headings[:2] == ["Student", "ID"] or headings[1:3] == ["FirstName", "ID"]
    if not starts_well or "Section" not in headings:
        raise SpecError(
            f"{table.path} is not a Canvas grade book, whose headings run from Student and ID to "
            "Section. Download one from Grades > Export."
        )
    students_columns = range(headings.index("Section") + 1)
    column = _assignment_column(table, headings, title)
    rows = table.layout.rows
    maximum = next((row.cell(column) for row in rows if _is_points_possible(table, row)), "")
    if maximum and as_grade(maximum) is None:
        raise SpecError(f"In {table.path}, Points Possible is {brief(maximum)!r}, not a number.")
    return GradeBook(
        table=table,
        headings=headings,
        column=column,
        maximum=maximum,
        columns=[*students_columns, column],
        separator=";" if table.layout.separator == ";" else ",",
        closed={row.line for row in rows if row.cell(column).upper() in _CLOSED},
        allows_extra=True,
    )


def feedback_stems(submissions: Sequence[Submission]) -> dict[str, str]:
    """Return the start of each submission's names in the zip, and warn of those that have none."""
    exported = [each for each in submissions if each.platform == "canvas"]
    stems = {each.student: stem for each in exported if (stem := _feedback_stem(each))}
    warn_of_missed(
        [each for each in submissions if each.platform != "canvas"],
        "Canvas finds a student by the names in its own export, and their files are not from that",
    )
    warn_of_missed(
        [each for each in exported if each.student not in stems],
        "Canvas takes no files in answer to a quiz, a text or a link",
    )
    return stems


def _feedback_stem(submission: Submission) -> str | None:
    """The start of a name by which Canvas finds the user and one of their files, if there is one.

    The student's name is left out, since Canvas would take any number in it for the user's id.
    """
    pattern = rf"(?:^|_)({re.escape(submission.platform_id)}_\d+)_"
    found = re.search(pattern, submission.platform_file)
    return found[1] if found else None


def _assignment_column(table: RosterTable, headings: Sequence[str], title: str | None) -> int:
    assignments = dict(_assignments(headings))
    if not assignments:
        raise SpecError(f"{table.path} has no assignment. Publish it, and export the grades again.")
    wanted = " ".join((title or "").split()).casefold()
    fitting = [column for column, names in assignments.items() if not wanted or wanted in names]
    if len(fitting) == 1:
        return fitting[0]
    problem = "several assignments" if fitting else "no assignment"
    called = f" called {brief(title)!r}" if title else ""
    choices = "".join(f"\n  {brief(headings[column], 100)}" for column in fitting or assignments)
    raise SpecError(
        f"{table.path} has {problem}{called}. Give --column the title or the number of one of "
        f"these:{choices}"
    )


def _assignments(headings: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield the column of each assignment, and the names that --column may give it."""
    for column, heading in enumerate(headings):
        found = _ASSIGNMENT.fullmatch(heading.casefold())
        if found and not _TOTAL.search(heading):
            yield column, [found[0], found["title"], found["id"]]


def _is_points_possible(table: RosterTable, row: Row) -> bool:
    """Recognize the row by its English label, or as a labelled row above the students."""
    is_above = row.line < table.students[0].row.line
    is_labelled = bool(row.cell(0)) and not row.cell(1)
    return "points possible" in row.cell(0).casefold() or (is_above and is_labelled)
