"""Reads --teams: a CSV file with a row for each student, or a row for each team."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from plyground_app.inputs.table_files import (
    SEPARATORS,
    Row,
    is_spreadsheet_error,
    plain_heading,
    read_rows,
    top_lines,
    without_file_marks,
)
from plyground_app.marking.roster_groups import GROUP_HEADINGS
from plyground_app.marking.roster_layout import (
    ID_HEADINGS,
    headings_in,
    is_address,
    is_number,
    name_columns,
)
from plyground_app.submissions.ids import as_id, id_key, without_decimals
from plyground_app.submissions.partners import Team
from plyground_common.errors import SpecError
from plyground_common.text_files import read_text
from plyground_common.wording import brief

Directory = Mapping[str, str]  # Each student's id, by the `id_key` of one way to refer to them.

_TEAM_HEADINGS = (*GROUP_HEADINGS, "teamid", "groupid", "teamnumber", "groupnumber", "teamno")
_MEMBER_HEADING = re.compile(r"member|partner|teammate|(student|id)\d")
_SECTION_HEADING = re.compile(r"(section|tutorial|lab|class|workshop)(group|name|number|id)?")
_NOBODY = ("", "na", "none")  # People write these, or a dash, for a partner that a team lacks.
_ADD_HEADINGS = "Begin the file with a line of headings, such as team,id."


def read_teams(path: Path, directories: Sequence[Directory]) -> list[Team]:
    """The file's students are looked up in the directory that knows most of them."""
    text = without_file_marks(read_text(path))
    try:
        choices = [(separator, each) for each in directories for separator in SEPARATORS]
        separator, directory = max(choices, key=lambda choice: _fit(text, *choice))
        if _fit(text, separator, directory)[0]:
            return _TeamReader(path, text, separator, directory).teams()
    except SpecError as error:
        raise SpecError(f"{path}, {error}") from None
    example = min(directories[0].values())
    raise SpecError(f"{path} has none of the students' ids, such as {example!r}.")


def _fit(text: str, separator: str, directory: Directory) -> tuple[int, int, int]:
    """Count the known students, then the headings, and then the ids that fill a cell."""
    rows = list(top_lines(text, separator))
    cells = {cell.strip(' "') for cell in text.replace("\n", separator).split(separator)}
    known = {id_key(id) for cell in cells for id in _ids_in(cell, directory)} & directory.keys()
    headings = max((len(row.cells) for row in rows if _is_header(row)), default=0)
    return len(known), headings, sum(id_key(cell) in directory for cell in cells)


def _ids_in(cell: str, directory: Directory) -> list[str]:
    """A cell may list all of a team's students."""
    if id_key(cell) in directory:
        return [cell]
    if plain_heading(cell) in _NOBODY:
        return []
    parts = re.findall(r"[^\s,;|/&]+", cell)
    is_list = all(id_key(part) in directory or _looks_like_id(part) for part in parts)
    return parts if is_list else list(filter(None, map(str.strip, re.split("[,;]", cell))))


def _looks_like_id(text: str) -> bool:
    return is_number(text) or is_address(text)


def _is_header(row: Row) -> bool:
    if any(_looks_like_id(cell.strip()) for cell in row.cells):
        return False
    headings = map(plain_heading, row.cells)
    has_own = any(each in _TEAM_HEADINGS or _MEMBER_HEADING.match(each) for each in headings)
    return has_own or bool(headings_in(row))


class _TeamReader:
    def __init__(self, path: Path, text: str, separator: str, directory: Directory) -> None:
        self._path, self._directory = path, directory
        above = takewhile(lambda row: not self._has_student(row), top_lines(text, separator))
        headers = [row for row in above if _is_header(row)]
        header = max(headers, key=lambda row: sum(map(bool, row.cells)), default=None)
        self._headings = list(map(plain_heading, header.cells)) if header else []
        rows = read_rows(text, separator, header.line if header else 1)
        self._rows = [row for row in rows if not header or row.cells != header.cells]
        if not self._rows:
            raise Row(header.line if header else 1, []).error("no team follows this line.")
        for row in self._rows if header else []:
            row.require_width(len(self._headings))
        self._top = header or self._rows[0]
        self._columns = range(max(len(row.cells) for row in self._rows))
        self._known = [self._known_in(column) for column in self._columns]

    def teams(self) -> list[Team]:
        team_column = self._team_column()
        id_columns = self._id_columns(team_column)
        names = name_columns(self._headings, id_columns[0]) if self._headings else []
        is_long = all(len(self._students_in(row, id_columns)) < 2 for row in self._rows)
        if is_long and team_column is None:
            raise self._top.error("no column of teams was found. Give it the heading team.")
        teams: dict[str | frozenset[str], Team] = {}
        for row in self._rows:
            title = "" if team_column is None else row.cell(team_column)
            ids = self._students_in(row, id_columns)
            if not ids or not (title or len(ids) > 1):  # Canvas also lists students in no group.
                continue
            key = _spelling(title) if title else frozenset(ids)
            team = teams.setdefault(key, Team(title, {}, f"{self._path}, line {row.line}"))
            if not is_long and team.members and team.members.keys() != set(ids):
                raise row.error(f"{brief(title)!r} is also the name of another team.")
            name = " ".join(row.cell(c) for c in names if c != team_column) if is_long else ""
            team.members.update(dict.fromkeys(ids, name))
        if not teams:
            raise self._top.error("no student is in a team.")
        if is_long and team_column is not None:
            self._refuse_namesakes_in_sections(team_column)
            if all(len(team.members) == 1 for team in teams.values()):
                self._refuse_merged_cells(team_column, id_columns)
        return list(teams.values())

    def _refuse_namesakes_in_sections(self, team_column: int) -> None:
        """A name with several students in each of two sections is likely to be two teams'."""
        for column in (c for c in self._columns if _SECTION_HEADING.fullmatch(self._heading(c))):
            sizes = Counter[tuple[str, str]]()
            first_sections: dict[str, str] = {}
            for row in (row for row in self._rows if row.cell(team_column)):
                team, section = _spelling(row.cell(team_column)), row.cell(column)
                sizes[team, section] += 1
                if sizes[team, section] > 1 and first_sections.setdefault(team, section) != section:
                    raise row.error(
                        f"{brief(row.cell(team_column))!r} is a team in two sections. Rename one, "
                        f"or remove column {column + 1} if they are one team."
                    )

    def _refuse_merged_cells(self, team_column: int, id_columns: Collection[int]) -> None:
        """A spreadsheet saves the text of merged cells in their first row alone."""
        for above, row in pairwise(self._rows):
            has_student = bool(self._students_in(row, id_columns))
            if has_student and above.cell(team_column) and not row.cell(team_column):
                raise row.error(
                    "this student has no team, and no team has two students. Write the team's "
                    "name in each of its rows."
                )

    def _has_student(self, row: Row) -> bool:
        ids = (id for cell in row.cells for id in _ids_in(cell.strip(), self._directory))
        return any(id_key(id) in self._directory for id in ids)

    def _cells(self, column: int) -> Iterator[str]:
        return (id for row in self._rows for id in _ids_in(row.cell(column), self._directory))

    def _known_in(self, column: int) -> set[str]:
        return set(map(id_key, self._cells(column))) & self._directory.keys()

    def _students_in(self, row: Row, columns: Collection[int]) -> list[str]:
        if damaged := next(filter(is_spreadsheet_error, map(row.cell, columns)), ""):
            raise row.error(f"{damaged} is not an id.")
        typed = (id for column in columns for id in _ids_in(row.cell(column), self._directory))
        ids = (self._directory.get(id_key(id)) or as_id(without_decimals(id)) for id in typed)
        return list(dict.fromkeys(ids))

    def _holds_ids(self, column: int) -> bool:
        cells = list(self._cells(column))
        return bool(cells) and all(map(_looks_like_id, cells))

    def _heading(self, column: int) -> str:
        return self._headings[column] if column < len(self._headings) else ""

    def _team_column(self) -> int | None:
        """Find the teams' names. In a file with no headings, they can only be the first column."""
        for heading in _TEAM_HEADINGS:
            if heading in self._headings:
                return self._headings.index(heading)
        if self._headings:  # Any other column may hold sections, whose students are not partners.
            return None
        if self._holds_ids(0):  # The number of a team is shorter than an id.
            is_shorter = max(map(len, self._cells(0))) < min(map(len, self._cells(1)), default=0)
            return 0 if is_shorter and not self._known[0] else None
        return 0 if self._holds_ids(1) or not self._known[0] else None

    def _id_columns(self, team_column: int | None) -> list[int]:
        """The first column has the most known students. Any others hold their partners."""
        others = [c for c in self._columns if c != team_column and any(self._cells(c))]
        fits = {c: (len(self._known[c]), self._is_for_ids(c), self._holds_ids(c)) for c in others}
        main = max(others, key=lambda column: fits[column], default=None)
        if main is None or (self._headings and not any(fits[main])):
            raise self._top.error(f"no column of students' ids was found. {_ADD_HEADINGS}")
        return [main, *(c for c in others if c != main and self._holds_partners(c, main))]

    def _is_for_ids(self, column: int) -> bool:
        heading = self._heading(column)
        return heading in ID_HEADINGS or bool(_MEMBER_HEADING.search(heading))

    def _holds_partners(self, column: int, main: int) -> bool:
        heading = self._heading(column)
        holds_ids = bool(self._known[column]) or self._holds_ids(column)
        if not heading and not holds_ids:
            raise self._top.error(
                f"it is not clear what column {column + 1} holds. {_ADD_HEADINGS}"
            )
        if not heading or _stem(heading) == _stem(self._heading(main)):
            return True
        if holds_ids and any(_MEMBER_HEADING.search(self._heading(c)) for c in (column, main)):
            return self._is_like(column, main)
        if 2 * len(self._known[column]) > len(self._known[main]):
            self._require_same_ids(column, main)
        return False

    def _is_like(self, column: int, main: int) -> bool:
        """False for a column of addresses or of other numbers, beside a column of ids."""
        shapes = [{_shape(id) for id in self._cells(each)} for each in (column, main)]
        return bool(self._known[column] or shapes[0] & shapes[1])

    def _require_same_ids(self, column: int, main: int) -> None:
        for row in self._rows:
            if row.cell(column) and id_key(row.cell(column)) != id_key(row.cell(main)):
                raise row.error(
                    f"column {main + 1} gives the id {brief(row.cell(main))!r}, but column "
                    f"{column + 1} gives {brief(row.cell(column))!r}. Remove one column, or call "
                    "them member 1 and member 2 if they hold partners."
                )


def _spelling(team: str) -> str:
    """Signs are kept, since A* and A may be two teams."""
    return unicodedata.normalize("NFKC", team).casefold()


def _stem(heading: str) -> str:
    return re.sub(r"\d", "", heading)


def _shape(id: str) -> int:
    """Addresses are alike, and so are numbers of one length."""
    return 0 if is_address(id) else len(id)
