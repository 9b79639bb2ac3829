"""Finds a roster's layout from the file alone, when no submission's id can point to a column."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import takewhile

from plyground_app.inputs.table_files import (
    HEADER_SEARCH_LINES,
    SEPARATORS,
    Row,
    plain_heading,
    read_rows,
    top_lines,
)
from plyground_app.marking.roster_layout import (
    ID_HEADINGS,
    ID_HEADINGS_BY_RANK,
    IdColumn,
    Layout,
    first_line,
    headings_in,
    is_address,
    is_number,
    name_columns,
)
from plyground_common.wording import brief

# Moodle's "Participant 71" has no space in most languages. An id such as s1001 keeps its letter.
_PARTICIPANT = re.compile(r"(?i)(part[ie]cipa|teilnehme|deelnem|deltag|uczestni|участни)\D*\d+")


def layout_by_headings(text: str) -> Layout | None:
    """Return None if the file has no rows."""
    separator = max(SEPARATORS, key=lambda separator: _fit(text, separator))
    rows = list(read_rows(text, separator, first_line(text, separator)))
    headers = filter(_is_header, rows[:HEADER_SEARCH_LINES])
    header = max(headers, key=lambda row: len(headings_in(row)), default=None)
    below = [row for row in rows if not header or row.line > header.line]
    if not below:
        return None
    index = _column_by_heading(header, below) if header else _column_by_content(below)
    ids = IdColumn(index, has_prefix=_holds_mostly(below, index, _PARTICIPANT.fullmatch))
    names = name_columns(list(map(plain_heading, header.cells)) if header else [], index)
    if header:
        header.require_unique_headings([index, *names])
        _refuse_students_above(header, top_lines(text, separator), ids)
    are_numbers = ids.has_prefix or _holds_mostly(below, index, is_number)
    return Layout(separator, header, below, ids, None, names, set(), are_numbers)


def _looks_like_id(cell: str) -> bool:
    return is_number(cell) or is_address(cell)


def _fit(text: str, separator: str) -> tuple[int, int]:
    """How well a separator fits: how many headings it splits off, then how many ids."""
    rows = list(top_lines(text, separator))
    headings = max((len(headings_in(row)) for row in rows), default=0)
    return headings, sum(_looks_like_id(cell.strip()) for row in rows for cell in row.cells)


def _is_header(row: Row) -> bool:
    """A header has two known headings, or one and no id, since "Student" may be a role."""
    known = len(headings_in(row))
    return known > 1 or (known == 1 and not any(_looks_like_id(c.strip()) for c in row.cells))


def _holds_mostly(rows: list[Row], index: int, fits: Callable[[str], object]) -> bool:
    cells = [cell for row in rows if (cell := row.cell(index))]
    return 2 * sum(bool(fits(cell)) for cell in cells) > len(cells)


def _column_by_heading(header: Row, rows: list[Row]) -> int:
    headings = list(map(plain_heading, header.cells))
    headed = [index for index, heading in enumerate(headings) if heading in ID_HEADINGS]
    # Moodle has a column for ID numbers even where nobody has one.
    filled = [index for index in headed if any(row.cell(index) for row in rows)]
    for rank in ID_HEADINGS_BY_RANK:
        candidates = [index for index in filled if headings[index] in rank]
        if not candidates:
            continue
        first, *others = candidates
        header.require_unique_headings([first])
        for other in others:
            if any(row.cell(first) != row.cell(other) for row in rows):
                raise header.error(
                    f"both {header.cell(first)!r} and {header.cell(other)!r} may hold the "
                    "students' ids. Change the heading of the one to use to ID."
                )
        return first
    if not any(headings[1:]):
        return 0
    raise header.error("no column of ids was found. Change the heading of that column to ID.")


def _column_by_content(rows: list[Row]) -> int:
    """Find the ids in a file with no header: its only column, or that of numbers or addresses."""
    filled = Counter(index for row in rows for index, cell in enumerate(row.cells) if cell.strip())
    usual = [index for index in filled if 2 * filled[index] > len(rows)]
    fitting = [index for index in usual if _holds_mostly(rows, index, _looks_like_id)]
    if len(fitting or usual) != 1:
        raise rows[0].error(
            "it is not clear which column holds the students' ids. Begin the file with a line of "
            "headings, such as ID,Name."
        )
    return (fitting or usual)[0]


def _refuse_students_above(header: Row, lines: Iterable[Row], ids: IdColumn) -> None:
    """A title above the header is skipped. But sorting a sheet may move students there too."""
    is_one_column = not any(map(str.strip, header.cells[1:]))
    for row in takewhile(lambda row: row.line < header.line, lines):
        id, filled = ids.id_in(row), sum(bool(cell.strip()) for cell in row.cells)
        is_word = id and not re.search(r"[\s=#`:]", id)  # Unlike a title, a comment or "sep=;".
        if _looks_like_id(id) or (is_word and (filled > 1 or is_one_column)):
            raise row.error(
                f"{brief(id)!r} may be a student's id, and is above the header on line "
                f"{header.line}. Move the line below the header, or delete it."
            )
