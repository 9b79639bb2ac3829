"""Reads results from CSV, as spreadsheets and people save it."""

import csv
import io
import operator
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
    "score": ("score",),
    "first_version": ("firstversion",),
    "second_version": ("secondversion",),
    "round": ("round",),
    "tournament": ("tournament", "event"),
    "game": ("game",),
    "moves": ("moves",),
}
_LENGTH = re.compile(r"\d*( (moves|plies|turns))?")  # A `moves` that only counts them.
_NEEDED = ("first", "second", "result")


def read_table(text: str, ledger: Ledger) -> None:
    csv.field_size_limit(10**7)
    separator, header_line, header = _find_header(text)
    columns = _Columns(header, separator)
    for line, row in _rows(text, separator):
        if line > header_line and row != header:
            try:
                columns.read(line, row, ledger)
            except SpecError as error:
                if any(cell.strip() for cell in row):
                    raise SpecError(f"line {line}: {error}") from None
    if columns.split_line and not columns.has_numbers_after_result:
        raise SpecError(f'line {columns.split_line}: if 0,5 is a draw, write 0.5 or "0,5".')


class _Columns:
    def __init__(self, header: list[str], separator: str) -> None:
        places = _places(header) if header else dict(zip(_NEEDED, range(3), strict=True))
        self._width = len(header) or 3
        # A column that the file lacks is read from one more, empty cell.
        self._pick = operator.itemgetter(*(places.get(key, self._width) for key in _HEADINGS))
        self._result = places["result"]
        # With commas, "0,5" may be a loss and a 5 in the next column, or a draw.
        self._may_split = separator == "," and self._result < self._width - 1
        self.split_line = 0
        self.has_numbers_after_result = False

    def read(self, line: int, row: list[str], ledger: Ledger) -> None:
        cells = [*row, ""] if len(row) == self._width else _fitted(row, self._width, self._result)
        if not cells:
            return
        first, second, result, score, *versions, round, tournament, game, moves = self._pick(cells)
        if self._may_split and (result, after := cells[self._result + 1]) == ("0", "5"):
            self.split_line = self.split_line or line
        elif self._may_split and after[:1].isdecimal():
            self.has_numbers_after_result = True
        ledger.games.add(game)
        ledger.add(
            ledger.player(_name(first), versions[0]),
            ledger.player(_name(second), versions[1]),
            score if score and not _is_result(result) else result,
            round and (tournament, round),
            "" if _LENGTH.fullmatch(moves) else moves,
        )


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the line that it begins on."""
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    try:
        for row in reader:
            # A cell may have several lines, but not ones that look like rows.
            later = "".join(row).split("\n")[1:] if reader.line_num > line else ()
            if any(part.count(separator) >= 2 for part in later):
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
        raise SpecError(f"it has {len(row)} cells, not {width}. Quote any that holds a comma.")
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
