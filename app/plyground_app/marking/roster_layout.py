"""Finds a roster's separator, its header, and its columns of ids and names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from plyground_app.inputs.table_files import SEPARATORS, Row, plain_heading, read_rows, top_lines
from plyground_app.submissions.ids import id_key

# The first two ranks hold the ids that Canvas and Moodle put in the names of submissions.
ID_HEADINGS_BY_RANK = (
    ("id",),
    ("identifier", "identifiant", "identificador", "identificativo", "canvasuserid"),
    ("studentid", "userid", "idnumber", "sid", "studentnumber", "studentno", "matrikelnummer"),
    ("orgdefinedid",),
    ("username", "login", "loginid"),
    ("email", "emailaddress", "emailadresse", "mail"),
)
ID_HEADINGS = {heading for rank in ID_HEADINGS_BY_RANK for heading in rank}
_NAME_HEADINGS = ("student", "fullname", "name", "studentname", "vollständigername", "nomcomplet")
_NAME_PART_HEADINGS = (
    *("firstname", "givenname", "vorname", "prénom"),
    *("lastname", "surname", "familyname", "nachname", "nom"),
)
_HEADINGS = {*ID_HEADINGS, *_NAME_HEADINGS, *_NAME_PART_HEADINGS}
# Moodle's worksheet says "Participant 123", in the course's language.
_PARTICIPANT = re.compile(r"[^\d,;|#]+(\d+)")
_ADDRESS = re.compile(r"[^\s@,;|<>]{1,64}@[^\s@,;|<>]{1,189}")


@dataclass(frozen=True)
class IdColumn:
    index: int
    has_prefix: bool  # Whether a word such as "Participant" stands before each id.

    def id_in(self, row: Row) -> str:
        cell = row.cell(self.index)
        found = _PARTICIPANT.fullmatch(cell) if self.has_prefix else None
        return found[1] if found else cell


FoundIds = dict[IdColumn, set[str]]  # The `id_key` of each submission's id that a column holds.


@dataclass(frozen=True)
class Layout:
    separator: str
    header: Row | None
    rows: list[Row]  # The rows below the header.
    id_column: IdColumn
    second_id_column: IdColumn | None  # It might hold the ids too, so it must agree.
    name_columns: list[int]
    known_ids: set[str]  # The `id_key` of each submission's id that is in the roster.
    ids_are_numbers: bool


def is_number(cell: str) -> bool:
    return id_key(cell).isdecimal()


def is_address(cell: str) -> bool:
    return bool(_ADDRESS.fullmatch(cell)) and cell.isprintable()


def find_layout(text: str, students: Collection[str]) -> Layout | None:
    """The id column is the one with the most of `students`. Return None if no column has any."""
    known = set(map(id_key, students))
    separator = max(SEPARATORS, key=lambda separator: _fit(text, separator, known))
    rows = list(read_rows(text, separator, first_line(text, separator)))
    found = _find_ids(rows, known)
    if not found:
        return None
    header = _header_by_headings(rows, found)
    headings = list(map(plain_heading, header.cells)) if header else []
    id_indexes = {index for index, heading in enumerate(headings) if heading in ID_HEADINGS}
    ids = max(found, key=lambda c: (len(found[c]), c.index in id_indexes, not c.has_prefix))
    names = name_columns(headings, ids.index)
    are_numbers = all(map(str.isdecimal, found[ids]))
    if header:
        header.require_unique_headings([ids.index, *names])
    elif are_numbers:
        header = _header_above_numbers(rows, ids)
    below = [row for row in rows if not header or row.line > header.line]
    if ids.has_prefix and ids.index == 0 and not names and _are_distinct(below, 1):
        names = [1]  # Moodle puts the name there in any language, unless marking is anonymous.
    second = _second_id_column(ids, found, id_indexes)
    return Layout(separator, header, below, ids, second, names, found[ids], are_numbers)


def _are_distinct(rows: list[Row], column: int) -> bool:
    cells = {row.cell(column) for row in rows if not is_address(row.cell(column))}
    return 2 * len(cells) > len(rows)


def _fit(text: str, separator: str, known: set[str]) -> tuple[int, int]:
    """How well a separator fits: how many known ids it splits off, then how many headings."""
    cells = {cell.strip(' \t"') for cell in text.replace("\n", separator).split(separator)}
    found = _find_ids((Row(0, [cell]) for cell in cells), known)
    headings = max((len(headings_in(row)) for row in top_lines(text, separator)), default=0)
    return len(set().union(*found.values())), headings


def first_line(text: str, separator: str) -> int:
    """The line to read from. Titles above a clear header are skipped, so they need not be CSV."""
    for row in top_lines(text, separator):
        if len(headings_in(row)) > 1:
            return row.line
        if any(map(is_number, row.cells)):
            break
    return 1


def _find_ids(rows: Iterable[Row], known: set[str]) -> FoundIds:
    found = defaultdict(set)
    for row in rows:
        for index, cell in enumerate(row.cells):
            if not cell:
                continue
            for column in (IdColumn(index, has_prefix=False), IdColumn(index, has_prefix=True)):
                if (key := id_key(column.id_in(row))) in known:
                    found[column].add(key)
    return found


def headings_in(row: Row) -> set[str]:
    return _HEADINGS.intersection(map(plain_heading, row.cells))


def _header_by_headings(rows: list[Row], found: FoundIds) -> Row | None:
    """Of the rows above the first known student, return the one with the most known headings."""
    ids = max(found, key=lambda column: (len(found[column]), not column.has_prefix))
    first = next(index for index, row in enumerate(rows) if id_key(ids.id_in(row)) in found[ids])
    values = headings_in(rows[first])  # "Student" may also be a value, in a column of roles.
    candidates = [row for row in rows[:first] if headings_in(row) - values]
    return max(candidates, key=lambda row: len(headings_in(row)), default=None)


def _header_above_numbers(rows: list[Row], ids: IdColumn) -> Row | None:
    """Return the widest row above the first number. This finds a header in any language."""
    above = []
    for row in rows:
        if is_number(ids.id_in(row)) or any(map(is_number, row.cells)):
            break
        if ids.id_in(row):
            above.append(row)
    return max(above, key=lambda row: sum(map(bool, row.cells)), default=None)


def name_columns(headings: list[str], id_index: int) -> list[int]:
    if not headings:
        return [1 if id_index == 0 else 0]
    whole, parts = (
        [index for index, heading in enumerate(headings) if heading in kind and index != id_index]
        for kind in (_NAME_HEADINGS, _NAME_PART_HEADINGS)
    )
    return whole[:1] or parts


def _second_id_column(ids: IdColumn, found: FoundIds, id_indexes: set[int]) -> IdColumn | None:
    """Find another column of ids. One with only a few of them holds other numbers, like grades."""
    for other, in_other in found.items():
        if other.index == ids.index or other.has_prefix != ids.has_prefix:
            continue
        if other.index in id_indexes and 2 * len(in_other) >= len(found[ids]):
            return other
        if ids.index not in id_indexes and len(in_other) == len(found[ids]):
            return other
    return None
