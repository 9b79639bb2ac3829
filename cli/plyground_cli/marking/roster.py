"""Reads a class list: a platform's grade sheet, or any table with the students' ids."""

import csv
import io
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from plyground_cli.marking.naming import as_id
from plyground_games import SpecError
from plyground_games.text_files import read_text

_ID_HEADINGS = ("id", "identifier", "studentid", "userid", "idnumber", "username", "login", "email")
_NAME_HEADINGS = ("student", "fullname", "name", "studentname")
_NAME_HALVES = ("firstname", "givenname", "lastname", "surname", "familyname")
_HEADINGS = {*_ID_HEADINGS, *_NAME_HEADINGS, *_NAME_HALVES}


def read_roster(path: Path, students: Collection[str]) -> dict[str, str]:
    """Names by id. The ids are in whichever column has the most of `students`."""
    text, known = read_text(path), set(map(_key, students))
    tables = [_rows(path, text, separator) for separator in ",;\t"]
    readings = [
        (rows, column, as_number)
        for rows in sorted(tables, key=lambda rows: -sum(map(len, rows)))
        for column in _columns(rows)
        for as_number in (str, _participants_number)
    ]

    def matches(reading: tuple[list[list[str]], int, Callable[[str], str]]) -> int:
        rows, column, read = reading
        return len({_key(read(_cell(row, column))) for row in rows} & known)

    if not readings or not matches(best := max(readings, key=matches)):
        example = min(students, default="")
        raise SpecError(f"{path} has no column with the submissions' ids, such as {example!r}.")
    rows, column, read = best
    ids = [read(_cell(row, column)) for row in rows]
    first_known = next(place for place, id in enumerate(ids) if _key(id) in known)
    top = _header_row(rows[:first_known], ids, are_numbers=all(map(str.isdecimal, students)))
    names = _name_columns(rows[top] if top >= 0 else [], column)
    roster = {
        as_id(re.sub(r"^(\d+)\.0+$", r"\1", id)): " ".join(
            _cell(row, name) for name in names
        ).strip()
        for id, row in list(zip(ids, rows, strict=True))[top + 1 :]
        if id and (top < 0 or row != rows[top])
    }
    return spelled_as(students, roster)


def spelled_as(students: Collection[str], roster: Mapping[str, str]) -> dict[str, str]:
    """With the ids of these students as their submissions write them."""
    known = {_key(id): id for id in students}
    return {known.get(_key(id), id): name for id, name in roster.items()}


def _rows(path: Path, text: str, separator: str) -> list[list[str]]:
    try:
        rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        cells = ([" ".join(cell.split()) for cell in row] for row in rows)
        return [row for row in cells if any(row) and not row[0].startswith(("#", "sep="))]
    except csv.Error as error:
        raise SpecError(f"{path} cannot be read as a table: {error}.") from None


def _columns(rows: list[list[str]]) -> range:
    return range(max(map(len, rows), default=0))


def _cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _key(id: str) -> str:
    """The same after a spreadsheet has taken it for a number."""
    return re.sub(r"^'?0*(\d+)(\.0+)?$", r"\1", as_id(id).casefold())


def _participants_number(cell: str) -> str:
    """Moodle's worksheet says "Participant 123", in the course's language."""
    return re.sub(r"^\D+(?=\d+$)", "", cell)


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())


def _is_header(row: list[str]) -> bool:
    return any(_heading(cell) in _HEADINGS for cell in row)


def _header_row(rows: list[list[str]], ids: list[str], are_numbers: bool) -> int:
    """-1 if there is none."""
    named = [place for place, row in enumerate(rows) if _is_header(row)]
    return named[0] if named else 0 if rows and are_numbers and not ids[0].isdecimal() else -1


def _name_columns(header: list[str], ids: int) -> list[int]:
    headings = dict(enumerate(map(_heading, header)))
    whole, halves = (
        [place for place, heading in headings.items() if heading in kind and place != ids]
        for kind in (_NAME_HEADINGS, _NAME_HALVES)
    )
    return whole[:1] or halves or ([] if _is_header(header) else [1 if ids == 0 else 0])
