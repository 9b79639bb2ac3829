"""Finds a roster's separator, its header, and its columns of ids and names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from plyground_app.inputs.table_files import SEPARATORS, Row, plain_heading, read_rows, top_lines
from plyground_app.submissions.naming import as_id
from plyground_common.wording import brief

_ID_HEADINGS = ("id", "identifier", "studentid", "userid", "idnumber", "username", "login", "email")
_NAME_HEADINGS = ("student", "fullname", "name", "studentname", "vollständigername", "nomcomplet")
_NAME_HALVES = ("firstname", "givenname", "lastname", "surname", "familyname")
_HEADINGS = {*_ID_HEADINGS, *_NAME_HEADINGS, *_NAME_HALVES}
# Moodle's worksheet says "Participant 123", in the course's language.
_PARTICIPANT = re.compile(r"[^\d,;|#]+(\d+)")


class IdColumn(NamedTuple):
    place: int
    has_prefix: bool  # Whether a word such as "Participant" stands before each id.

    def id_in(self, row: Row) -> str:
        cell = row.cell(self.place)
        found = _PARTICIPANT.fullmatch(cell) if self.has_prefix else None
        return found[1] if found else cell


Matches = dict[IdColumn, set[str]]  # The keys of the submissions' ids that each column holds.


@dataclass(frozen=True)
class Layout:
    header: Row | None
    rows: list[Row]  # Those below the header.
    ids: IdColumn
    second_ids: IdColumn | None  # Another column that might be meant, and so must agree.
    names: list[int]
    matched: set[str]  # The keys of the submissions' ids that were found.


def id_key(id: str) -> str:
    """Returns a form of the id that is the same after a spreadsheet has taken it for a number."""
    key = as_id(id).casefold() if id else ""
    number = re.fullmatch(r"'?(\d+)(\.0+|,00?)?", key)
    return (number[1].lstrip("0") or "0") if number else key


def is_number(cell: str) -> bool:
    return id_key(cell).isdecimal()


def find_layout(text: str, students: Collection[str]) -> Layout | None:
    """The ids are in whichever column has the most of `students`. Returns None if none has any."""
    known = set(map(id_key, students))
    separator = max(SEPARATORS, key=lambda separator: _fit(text, separator, known))
    rows = list(read_rows(text, separator, _top_line(text, separator)))
    matches = _matches(rows, known)
    if not matches:
        return None
    header = _header_by_its_words(rows, matches)
    headings = list(map(plain_heading, header.cells)) if header else []
    id_places = {place for place, heading in enumerate(headings) if heading in _ID_HEADINGS}
    ids = max(matches, key=lambda c: (len(matches[c]), c.place in id_places, not c.has_prefix))
    names = _name_columns(headings, ids.place)
    if header:
        _refuse_repeated_headings(header, headings, [ids.place, *names])
    elif all(map(str.isdecimal, matches[ids])):
        header = _header_above_numbers(rows, ids)
    below = [row for row in rows if not header or row.line > header.line]
    return Layout(header, below, ids, _second_ids(ids, matches, id_places), names, matches[ids])


def _fit(text: str, separator: str, known: set[str]) -> tuple[int, int]:
    """The right separator sets apart the most ids, and then the most headings."""
    cells = {cell.strip(' \t"') for cell in text.replace("\n", separator).split(separator)}
    matches = _matches((Row(0, [cell]) for cell in cells), known)
    headings = max((len(_headings_in(row)) for row in top_lines(text, separator)), default=0)
    return len(set().union(*matches.values())), headings


def _top_line(text: str, separator: str) -> int:
    """Titles above a header with several known headings are not read, so may hold anything."""
    for row in top_lines(text, separator):
        if len(_headings_in(row)) > 1:
            return row.line
        if any(map(is_number, row.cells)):
            break
    return 1


def _matches(rows: Iterable[Row], known: set[str]) -> Matches:
    matches = defaultdict(set)
    for row in rows:
        for place in (place for place, cell in enumerate(row.cells) if cell):
            for column in (IdColumn(place, False), IdColumn(place, True)):
                if (key := id_key(column.id_in(row))) in known:
                    matches[column].add(key)
    return matches


def _headings_in(row: Row) -> set[str]:
    return _HEADINGS.intersection(map(plain_heading, row.cells))


def _header_by_its_words(rows: list[Row], matches: Matches) -> Row | None:
    """Returns the row with the most known headings, of those above the first known student."""
    ids = max(matches, key=lambda column: (len(matches[column]), not column.has_prefix))
    first = next(place for place, row in enumerate(rows) if id_key(ids.id_in(row)) in matches[ids])
    values = _headings_in(rows[first])  # "Student" may also be a value, in a column of roles.
    candidates = [row for row in rows[:first] if _headings_in(row) - values]
    return max(candidates, key=lambda row: len(_headings_in(row)), default=None)


def _header_above_numbers(rows: list[Row], ids: IdColumn) -> Row | None:
    """Returns the widest row above the first number, for headings in another language."""
    above = []
    for row in rows:
        if is_number(ids.id_in(row)) or any(map(is_number, row.cells)):
            break
        if ids.id_in(row):
            above.append(row)
    return max(above, key=lambda row: sum(map(bool, row.cells)), default=None)


def _name_columns(headings: list[str], ids: int) -> list[int]:
    if not headings:
        return [1 if ids == 0 else 0]
    whole, halves = (
        [place for place, heading in enumerate(headings) if heading in kind and place != ids]
        for kind in (_NAME_HEADINGS, _NAME_HALVES)
    )
    return whole[:1] or halves


def _refuse_repeated_headings(header: Row, headings: list[str], places: list[int]) -> None:
    for place in places:
        if header.cell(place) and headings.count(headings[place]) > 1:
            raise header.error(f"two columns are called {brief(header.cell(place))!r}.")


def _second_ids(ids: IdColumn, matches: Matches, id_places: set[int]) -> IdColumn | None:
    """A column with only a few of the ids holds other numbers, such as grades."""
    for other, found in matches.items():
        if other.place == ids.place or other.has_prefix != ids.has_prefix:
            continue
        if other.place in id_places and 2 * len(found) >= len(matches[ids]):
            return other
        if ids.place not in id_places and len(found) == len(matches[ids]):
            return other
    return None
