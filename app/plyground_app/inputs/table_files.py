"""Reads the rows of a CSV file, for rosters and for results. Each error begins with its line."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from plyground_common.errors import SpecError
from plyground_common.wording import brief

SEPARATORS = ",;\t|"
HEADER_SEARCH_LINES = 50

_LONGEST_CELL = 10**7
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|(NAME|REF|VALUE|DIV/0|NUM|NULL|SPILL|ERROR)[!?])")


class Row(NamedTuple):
    line: int  # The line that the row begins on.
    cells: list[str]

    def cell(self, column: int) -> str:
        """Return the cell with its spaces tidied. A cell beyond the row's end is empty."""
        return " ".join(self.cells[column].split()) if column < len(self.cells) else ""

    def error(self, problem: str) -> SpecError:
        return SpecError(f"line {self.line}: {problem}")

    def require_unique_headings(self, columns: Sequence[int]) -> None:
        """Refuse a header in which one of these columns shares its heading with another."""
        headings = list(map(plain_heading, self.cells))
        for column in columns:
            if self.cell(column) and headings.count(headings[column]) > 1:
                raise self.error(f"two columns are called {brief(self.cell(column))!r}.")

    def require_width(self, width: int) -> None:
        if any(map(str.strip, self.cells[width:])):
            raise self.too_wide(width)

    def too_wide(self, width: int) -> SpecError:
        return self.error(
            f"it has {len(self.cells)} cells, not {width}. Quote any cell that holds a comma."
        )


def without_file_marks(text: str) -> str:
    """Remove byte-order marks, which joined files keep, and DOS's end-of-file mark."""
    return text.replace("\ufeff", "").rstrip("\x1a")


def plain_heading(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell.casefold())


def is_spreadsheet_error(cell: str) -> bool:
    """A spreadsheet saves a formula that failed as #N/A, #REF! or the like."""
    return bool(_SPREADSHEET_ERROR.fullmatch(cell))


def top_lines(text: str, separator: str) -> Iterator[Row]:
    """Split each of the first lines by itself, and leniently, in order to find the header."""
    csv.field_size_limit(_LONGEST_CELL)
    lines = ((number, line) for number, line in enumerate(io.StringIO(text), 1) if line.strip())
    for number, line in islice(lines, HEADER_SEARCH_LINES):
        try:
            yield Row(number, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        except csv.Error as error:
            raise Row(number, []).error(_cause(error)) from None


def read_rows(text: str, separator: str, first_line: int) -> Iterator[Row]:
    """Read strictly from `first_line` on. Blank rows and comment lines are left out."""
    csv.field_size_limit(_LONGEST_CELL)
    # Strict mode would refuse the spaces that people type after a closing quote.
    text = re.sub(rf'"(?<!"") +(?=[{separator}\n]|\Z)', '"', text)
    lines = islice(io.StringIO(text), first_line - 1, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for cells in reader:
            row, line = Row(line, cells), first_line + reader.line_num
            if line > row.line + 1 and _has_merged_rows(cells, separator):
                raise row.error(
                    "a quote is never closed, or a cell has lines that look like rows. Close the "
                    "quote, or put the cell on one line."
                )
            if any(map(str.strip, cells)) and not _is_comment(cells):
                yield row
    except csv.Error as error:
        has_run_on = first_line + reader.line_num > line + 1
        cause = "a quote is never closed." if has_run_on else _cause(error)
        raise Row(line, []).error(cause) from None


def _cause(error: csv.Error) -> str:
    if "end of data" in str(error):
        return "a quote is never closed."
    if "expected after" in str(error):
        return 'text follows a closing quote. Quote the whole cell, and write "" for a quote in it.'
    if "field limit" in str(error):
        return f"a cell may have {_LONGEST_CELL:,} characters."
    return f"{error}."


def _is_comment(cells: Sequence[str]) -> bool:
    """True for a # comment, and for the Markdown fence that is often pasted with a table."""
    has_prefix = cells[0].startswith(("#", "```")) and not is_spreadsheet_error(cells[0].strip())
    is_an_id = re.fullmatch(r"#\s*\d{3,}\s*", cells[0])
    return has_prefix and not is_an_id and not any(map(str.strip, cells[1:]))


def _has_merged_rows(cells: Sequence[str], separator: str) -> bool:
    """Detect two stray quotes, which make one cell of the rows between them even in strict mode.

    Each later line of such a cell has enough separators to reach the cell's own column. In the
    first column, the cell begins with a whole row.
    """
    for column, cell in enumerate(cells):
        if "\n" in cell and cell.count(separator) >= (1 if column else len(cells) - 1):
            later = [line for line in cell.split("\n")[1:] if line.strip()]
            if later and all(line.count(separator) >= column for line in later):
                return True
    return False
