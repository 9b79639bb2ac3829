"""Reads a class list: a platform's grade sheet, or any table with the students' ids."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from plyground_app.inputs.table_files import (
    Row,
    is_spreadsheet_error,
    plain_heading,
    without_file_marks,
)
from plyground_app.marking.roster_headings import layout_by_headings
from plyground_app.marking.roster_layout import Layout, find_layout, is_address, is_number
from plyground_app.submissions.ids import as_id, id_key, without_decimals
from plyground_common.errors import SpecError
from plyground_common.text_files import read_text
from plyground_common.wording import brief

_SUMMARY_ROW = re.compile(r"(pointspossible|totals?|average)\d*(students|rows)?")
_HASH = re.compile(r"[0-9a-f]{40}")
_SCIENTIFIC_NOTATION = re.compile(r"\d([.,]\d+)?E\+\d+")  # A spreadsheet rounds long ids to this.


class Listed(NamedTuple):
    """A student's row in a roster."""

    id: str  # It is spelled as the submissions and the marks spell it.
    name: str
    row: Row


@dataclass(frozen=True)
class RosterTable:
    path: Path
    layout: Layout
    students: list[Listed]  # In the file's order. A student who is listed twice is here twice.
    test_students: list[str]  # The id of Canvas's test student, who is not among the students.

    @property
    def names(self) -> dict[str, str]:
        """The students' names, by id."""
        return {student.id: student.name for student in self.students}

    def place_of(self, student: Listed) -> str:
        return f"{self.path}, line {student.row.line}"


def read_table(path: Path, students: Collection[str]) -> RosterTable:
    """`students` are the submissions' ids, which identify the column of ids.

    With none, its heading does. An e-mail address then keeps its @, since it names no agent.
    """
    text = _without_brightspace_marks(without_file_marks(read_text(path)))
    try:
        layout = find_layout(text, students) if students else layout_by_headings(text)
        if layout and (reader := _RowReader(layout)).has_students:
            listed = reader.students(students)
            tests = _test_students(listed) if reader.is_from_canvas else []
            return RosterTable(path, layout, [s for s in listed if s.id not in tests], tests)
    except SpecError as error:
        raise SpecError(f"{path}, {error}") from None
    if not students:
        raise SpecError(f"{path} lists no student. Give it a line for each, with their id.")
    raise SpecError(f"{path} has no column with the submissions' ids, such as {min(students)!r}.")


def read_roster(path: Path, students: Collection[str]) -> dict[str, str]:
    """Return the names by id. The arguments are those of `read_table`."""
    return read_table(path, students).names


def read_addresses(path: Path, students: Collection[str]) -> dict[str, str]:
    """Return the students' e-mail addresses, from the column that has the most different ones."""
    columns = defaultdict[int, dict[str, str]](dict)
    for student in read_table(path, students).students:
        for index, cell in enumerate(map(str.strip, student.row.cells)):
            if is_address(cell):
                columns[index][student.id] = cell
    if not columns:
        raise SpecError(f"{path} has no column of e-mail addresses.")
    return max(columns.values(), key=lambda found: len(set(found.values())))


def with_submitted_ids(roster: Mapping[str, str], students: Collection[str]) -> dict[str, str]:
    """Respell the roster's ids as the submissions spell them, such as 007 for 7."""
    known = {id_key(id): id for id in students}
    return {known.get(id_key(id), id): name for id, name in roster.items()}


def _without_brightspace_marks(text: str) -> str:
    """Brightspace writes # before each id and username, so that spreadsheets keep them as text."""
    if "End-of-Line Indicator" not in text.partition("\n")[0]:
        return text
    return re.sub(r'(?m)(^|[,;\t])("?)#', r"\1\2", text)


def _test_students(students: list[Listed]) -> list[str]:
    """The test student's name is translated, but its login is a hash, as nobody else's is."""
    hashed = [s for s in students if any(map(_HASH.fullmatch, s.row.cells[:6]))]
    if len(hashed) > 1:
        hashed = [student for student in hashed if student.name == "Student, Test"]
    return [student.id for student in hashed]


class _RowReader:
    """Reads the rows below the header. A row that may be a student is never silently skipped."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._header = layout.header.cells if layout.header else []
        self.is_from_canvas = any("SIS" in heading for heading in self._header)
        self._ids_are_numbers = layout.ids_are_numbers
        # A separator in an id means that its row was split wrongly, unless real ids have one too.
        separators = set(",;|" if layout.known_ids and not self._ids_are_numbers else ",;| ")
        self._separators = separators.difference(*layout.known_ids)
        self._rows = [row for row in layout.rows if not self._holds_no_student(row)]
        self.has_students = any(map(layout.id_column.id_in, self._rows))
        self._ids_are_addresses = not layout.known_ids and 2 * sum(
            is_address(layout.id_column.id_in(row)) for row in self._rows
        ) > len(self._rows)
        lengths = Counter(len(row.cells) for row in self._rows)
        self._usual_length = min(lengths, key=lambda length: (-lengths[length], length), default=0)
        self._shortest_length = min(lengths, default=0)

    def students(self, submitted: Collection[str]) -> list[Listed]:
        spellings = {id_key(id): id for id in submitted}
        students = []
        first_seen: dict[str, Listed] = {}
        for row in self._rows:
            id, name = self._layout.id_column.id_in(row), self._name_in(row)
            self._check_length(row)
            self._check_commented_out(row, id)
            self._check_id(row, id, name)
            self._check_second_id(row, id)
            if not id:
                continue
            keeps_spelling = is_address(id) and not self._layout.known_ids
            spelled = id if keeps_spelling else as_id(without_decimals(id))
            listed = Listed(spellings.get(id_key(id), spelled), name, row)
            first = first_seen.setdefault(id_key(id), listed)
            if name != first.name:
                line = first.row.line
                raise row.error(f"the id {brief(id)} is also on line {line}, with another name.")
            students.append(first._replace(row=row))
        return students

    def _holds_no_student(self, row: Row) -> bool:
        """True for a repeated header, a comment, and a row such as Canvas's "Points Possible"."""
        id, start = self._layout.id_column.id_in(row), row.cell(0)
        if id_key(id) in self._layout.known_ids:
            return False
        if row.cells == self._header or _SUMMARY_ROW.fullmatch(plain_heading(start)):
            return True
        if self.is_from_canvas and not any(map(row.cell, range(1, 5))) and row.cells[1:]:
            return True  # This is "Points Possible", in the course's language.
        is_comment = start.startswith("# ") and not is_number(id.lstrip("# "))
        return is_comment or start.startswith("sep=")

    def _name_in(self, row: Row) -> str:
        parts = map(row.cell, self._layout.name_columns)
        return " ".join(part for part in parts if part and not is_spreadsheet_error(part))

    def _sign_of_student(self, row: Row) -> str:
        """A cell that suggests a student, in a row with no id and no name. Empty if none does."""
        cells = [cell.strip() for cell in row.cells]
        # Canvas has a row with words such as "Manual Posting" in its later columns.
        words = [] if self._layout.known_ids else [c for c in cells[:3] if c and not is_number(c)]
        return next(iter([*filter(is_address, cells), *words]), "")

    def _check_length(self, row: Row) -> None:
        width = len(self._header) or self._usual_length
        row.require_width(width)
        if len(row.cells) > max(width, self._shortest_length) and self._layout.name_columns:
            # A comma in the name moves the later cells, even if the last of them is empty.
            after_name = row.cell(self._layout.name_columns[0] + 1)
            if after_name and not is_number(after_name):
                raise row.too_wide(width)

    def _check_commented_out(self, row: Row, id: str) -> None:
        """Refuse a student's row that begins with #. A row's number, such as #3, is allowed."""
        start = row.cell(0)
        if is_spreadsheet_error(start) or id_key(start) in self._layout.known_ids:
            return
        if start.startswith("#") and (start == id or not is_number(start[1:])):
            raise row.error("this student's line begins with #. Delete the line, or delete the #.")

    def _check_id(self, row: Row, id: str, name: str) -> None:
        if not id and (who := name or self._sign_of_student(row)):
            raise row.error(f"{brief(who)!r} has no id. Add the id, or delete the line.")
        if not id or is_number(id) or id_key(id) in self._layout.known_ids:
            return
        is_damaged = is_spreadsheet_error(id) or _SCIENTIFIC_NOTATION.fullmatch(id)
        lacks_digits = self._ids_are_numbers and not re.search(r"\d", id)
        lacks_at_sign = self._ids_are_addresses and not is_address(id)
        if not (is_damaged or lacks_digits or lacks_at_sign or self._separators.intersection(id)):
            return
        problem, remedy = "is not an id like the submissions'", ""
        if not self._layout.known_ids:
            problem = "does not look like a student's id"
            remedy = "" if self._header else " If it is a heading, change it to ID."
        raise row.error(
            f"{brief(id)!r} {problem}. Correct it, and quote any cell that holds a comma.{remedy}"
        )

    def _check_second_id(self, row: Row, id: str) -> None:
        main, other = self._layout.id_column, self._layout.second_id_column
        second = other.id_in(row) if other else ""
        if other and second and id_key(second) != id_key(id):
            raise row.error(
                f"column {main.index + 1} gives the id {brief(id)!r}, but column {other.index + 1} "
                f"gives {brief(second)!r}. Correct one of them, or remove its column."
            )
