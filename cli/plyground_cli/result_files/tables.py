"""Reads results from CSV, as spreadsheets and people save it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from plyground_cli.output import FORMULA_STARTS
from plyground_cli.result_files.ledger import Ledger, score_of
from plyground_games import SpecError

_SEPARATORS = ",;\t|"
_ROWS_ABOVE = 50  # How far down the header may be.
_HEADINGS = {
    "first": ("first", "white", "player1", "agent1", "firstplayer"),
    "second": ("second", "black", "player2", "agent2", "secondplayer"),
    "result": ("result", "score", "outcome"),
    "first_version": ("firstversion",),
    "second_version": ("secondversion",),
    "round": ("round",),
    "tournament": ("tournament", "event"),
    "moves": ("moves",),
}
_NEEDED = ("first", "second", "result")


def read_table(text: str, ledger: Ledger) -> None:
    csv.field_size_limit(10**7)
    separator, header_line, header = _find_header(text)
    places = _places(header) if header else dict(zip(_NEEDED, range(3), strict=True))
    width = len(header) or 3
    # A column that the file lacks is read from one more, empty cell.
    first, second, result, first_version, second_version, round, tournament, moves = (
        places.get(key, width) for key in _HEADINGS
    )
    for line, row in _rows(text, separator):
        if line <= header_line or row == header:
            continue
        try:
            cells = [*row, ""] if len(row) == width and row[first] else _fitted(row, width, result)
            if cells:
                ledger.add(
                    ledger.player(_name(cells[first]), cells[first_version]),
                    ledger.player(_name(cells[second]), cells[second_version]),
                    cells[result],
                    cells[round] and (cells[tournament], cells[round]),
                    cells[moves] if " " in cells[moves] else "",  # Or it may be their number.
                )
        except SpecError as error:
            if any(cell.strip() for cell in row):
                raise SpecError(f"line {line}: {error}") from None


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the line that it begins on."""
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    try:
        for row in reader:
            if reader.line_num > line and "\n" in "".join(row[-1:]) and text.count('"') % 2:
                raise SpecError(f"line {line}: a quote is never closed.")
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise SpecError(f"line {line}: {error}.") from None


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The separator, and the header's line and cells. Three columns need no header."""
    lines = list(islice(io.StringIO(text), _ROWS_ABOVE))
    tries = [
        (
            separator,
            number,
            next(csv.reader([line], delimiter=separator, skipinitialspace=True), []),
        )
        for number, line in enumerate(lines, 1)
        for separator in _SEPARATORS
    ]
    for separator, number, cells in tries:
        if set(_NEEDED) <= _places(cells).keys():
            for key in _NEEDED:
                if sum(_plain(cell) == _plain(cells[_places(cells)[key]]) for cell in cells) > 1:
                    raise SpecError(
                        f"line {number}: two columns are called {cells[_places(cells)[key]]!r}."
                    )
            return separator, number, cells
    top = next((number for number, line in enumerate(lines, 1) if line.strip()), 0)
    for separator, number, cells in tries:
        if number == top and len(cells) == 3 and _is_result(cells[2]):
            return separator, 0, []
    raise SpecError(
        f"no line of the first {_ROWS_ABOVE} names the columns first, second and result "
        "(or white, black and result)."
    )


def _places(header: list[str]) -> dict[str, int]:
    cells = list(map(_plain, header))
    return {
        key: cells.index(name)
        for key, names in _HEADINGS.items()
        for name in names[::-1]
        if name in cells
    }


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def _fitted(row: list[str], width: int, result: int) -> list[str]:
    """A row of another length, made to fit. Empty for a blank line or a comment."""
    while row and not row[-1].strip():
        row = row[:-1]
    if not row or (len(row) == 1 and row[0].startswith("#")):
        return []
    if result == width - 1 and ",".join(row[result:]) in ("0,5", "1,0", "0,0", "0,5-0,5"):
        row = [*row[:result], ",".join(row[result:])]  # A decimal comma, with no quotes.
    if len(row) > width:
        raise SpecError(f"it has {len(row)} cells, not {width}. Put a name with a comma in quotes.")
    return row + [""] * (width + 1 - len(row))


def _name(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _is_result(cell: str) -> bool:
    try:
        score_of(cell)
    except SpecError:
        return False
    return True
