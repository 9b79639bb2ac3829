"""Reads results from CSV, as spreadsheets and people save it."""

import re
from collections import defaultdict
from functools import lru_cache

from plyground_app.inputs.table_files import (
    HEADER_SEARCH_LINES,
    SEPARATORS,
    Row,
    is_spreadsheet_error,
    plain_heading,
    read_rows,
    top_lines,
)
from plyground_app.result_files.collector import ResultCollector, score_of
from plyground_common.csv_files import FORMULA_STARTS
from plyground_common.errors import SpecError
from plyground_common.wording import brief

# The headings that each field may have. If a file has several of them, the first here is used.
_HEADINGS = {
    "first": ("first", "white", "player1", "agent1", "firstplayer"),
    "second": ("second", "black", "player2", "agent2", "secondplayer"),
    "result": ("result", "score", "outcome"),
    "winner": ("winner",),
    "first_version": ("firstversion",),
    "second_version": ("secondversion",),
    "round": ("round",),
    "tournament": ("tournament", "event"),
    "game": ("game",),
    "moves": ("moves",),
    "third": ("third", "player3", "agent3", "thirdplayer"),
}
_REQUIRED = ("first", "second", "result")
# The first seat's score, by what a `winner` column may say.
_WINNERS = {"first": 1, "white": 1, "second": 0, "black": 0, "draw": 0.5, "drawn": 0.5, "tie": 0.5}
_MOVE_COUNT = re.compile(r"\d*( (moves|plies|turns))?")  # A `moves` column may hold only this.
_WITH_DECIMAL_COMMA = ("0,5", "1,0", "0,0", "0,5-0,5")
_LONGEST_RESULT = 50


def read_table(text: str, collector: ResultCollector) -> None:
    separator, top, has_header = _find_table(text)
    rows = read_rows(text, separator, top)
    reader = _RowReader(next(rows) if has_header else Row(0, list(_REQUIRED)), separator)
    for row in rows:
        reader.read(row, collector)
    reader.refuse_split_draws()


def _find_table(text: str) -> tuple[str, int, bool]:
    """Return the separator, the table's first line, and whether that line is a header."""
    tops = {separator: list(top_lines(text, separator)) for separator in SEPARATORS}
    headers = [
        (row.line, separator)
        for separator, rows in tops.items()
        for row in rows
        if set(_REQUIRED) <= _columns_by_field(row).keys()
    ]
    if headers:
        line, separator = min(headers)
        return separator, line, True
    for separator, rows in tops.items():  # Three columns need no header.
        if rows and len(rows[0].cells) == 3 and _is_result(rows[0].cell(2)):
            return separator, rows[0].line, False
    raise SpecError(
        f"no line of the first {HEADER_SEARCH_LINES} names the columns first, second and result "
        "(or white, black and result)."
    )


def _columns_by_field(header: Row) -> dict[str, list[int]]:
    """Return the columns that hold each field, beginning with the one that is used."""
    by_heading = defaultdict(list)
    for column, cell in enumerate(header.cells):
        by_heading[plain_heading(cell)].append(column)
    found = {key: [c for name in _HEADINGS[key] for c in by_heading[name]] for key in _HEADINGS}
    return {key: columns for key, columns in found.items() if columns}


class _RowReader:
    """Knows what each column holds, and collects each row's match."""

    def __init__(self, header: Row, separator: str) -> None:
        self._header, self._width = header, len(header.cells)
        self._columns = _columns_by_field(header)
        if not set(_REQUIRED) <= self._columns.keys():  # A quote ran past the header.
            raise header.error("a quote is never closed.")
        self._result = self._columns["result"][0]
        for key in (*_REQUIRED, "winner"):
            header.require_unique_headings(self._columns.get(key, []))
        # A column that the file lacks is read from beyond the row's end.
        self._picked = [
            self._columns.get(key, [self._width])[0] for key in _HEADINGS if key != "winner"
        ]
        self._has_redundant_columns = "winner" in self._columns or any(
            self._columns[key][1:] for key in _REQUIRED
        )
        # With commas, "0,5" may be a loss and a 5 in the next column, or a draw.
        self._may_split_draws = separator == "," and self._result < self._width - 1
        self._first_split_draw: Row | None = None
        self._has_numbers_after_result = False

    def read(self, row: Row, collector: ResultCollector) -> None:
        if row.cells == self._header.cells or self._is_comment(row):
            return
        if len(row.cells) > self._width:
            row = self._with_decimal_comma_joined(row)
            row.require_width(self._width)
        if self._may_split_draws:
            self._note_split_draw(row)
        try:
            self._add(row, collector)
        except SpecError as error:
            raise row.error(str(error)) from None

    def refuse_split_draws(self) -> None:
        """After the last row, refuse a `0,5` unless other rows show that the 5 is a column."""
        if self._first_split_draw and not self._has_numbers_after_result:
            raise self._first_split_draw.error('if 0,5 is a draw, write 0.5 or "0,5".')

    def _is_comment(self, row: Row) -> bool:
        """True for a # comment with separators in it. One that holds a result is refused."""
        has_prefix = row.cells[0].startswith("#") and not is_spreadsheet_error(row.cell(0))
        if not has_prefix:
            return False
        if not any(_is_result(row.cell(column)) for column in self._columns["result"]):
            return row.cells[0].startswith("# ")
        if not re.match(r"#\d", row.cells[0]):  # That is a match's number, or a player's.
            raise row.error("this match begins with #. Delete the line, or delete the #.")
        return False

    def _with_decimal_comma_joined(self, row: Row) -> Row:
        rest = ",".join(row.cells[self._result :]).rstrip(", ")
        if self._result == self._width - 1 and rest in _WITH_DECIMAL_COMMA:
            return Row(row.line, [*row.cells[: self._result], rest])
        return row

    def _note_split_draw(self, row: Row) -> None:
        after = row.cell(self._result + 1)
        if after == "5" and row.cell(self._result) == "0":
            self._first_split_draw = self._first_split_draw or row
        elif after[:1].isdecimal():
            self._has_numbers_after_result = True

    def _add(self, row: Row, collector: ResultCollector) -> None:
        *cells, third = self._picked_cells(row)
        if third:
            raise SpecError(
                "this match has more than two seats, and a file is rated only for two. "
                "For a tournament of more, use `plyground leaderboard`."
            )
        first, second, result, first_version, second_version, round, tournament, game, moves = cells
        if self._has_redundant_columns:
            result = self._agreed_result(row)
            self._check_names(row)
            self._check_winner(row, result)
        collector.games.add(game)
        collector.add(
            collector.player(_name(first), first_version),
            collector.player(_name(second), second_version),
            brief(result, _LONGEST_RESULT),
            (tournament, round) if round else None,
            "" if _MOVE_COUNT.fullmatch(moves) else moves,
        )

    def _picked_cells(self, row: Row) -> list[str]:
        cells, length = row.cells, len(row.cells)
        return [cells[column].strip() if column < length else "" for column in self._picked]

    def _agreed_result(self, row: Row) -> str:
        """The result that the columns agree on. A spreadsheet may have made one of them a date."""
        readable = [column for column in self._columns["result"] if _is_result(row.cell(column))]
        result = row.cell(readable[0] if readable else self._result)
        for column in readable[1:]:
            other = score_of(row.cell(column))
            # A score of 0-0 may count goals, and a score of 0 fits a match that both forfeited.
            if other is not None and other != (score_of(result) or 0):
                raise self._contradiction(row, readable[0], column)
        return result

    def _check_names(self, row: Row) -> None:
        """Refuse a row in which two columns for one seat, like first and white, differ."""
        for seat in ("first", "second"):
            main, *others = self._columns[seat]
            for column in others:
                if row.cell(column) not in ("", row.cell(main)):
                    raise self._contradiction(row, main, column)

    def _check_winner(self, row: Row, result: str) -> None:
        """Refuse a winner that contradicts the result. Ignore one that is no name or seat."""
        first, second = (row.cell(self._columns[seat][0]) for seat in ("first", "second"))
        scores = _WINNERS | {first.casefold(): 1, second.casefold(): 0, first: 1, second: 0}
        for column in self._columns.get("winner", []):
            winner = row.cell(column)
            score = scores.get(winner, scores.get(winner.casefold())) if winner else None
            if score is not None and _is_result(result) and score_of(result) not in (None, score):
                raise self._contradiction(row, self._result, column)

    def _contradiction(self, row: Row, *columns: int) -> SpecError:
        one, other = (f"{brief(self._header.cell(c))} is {brief(row.cell(c))}" for c in columns)
        return SpecError(f"{one}, but {other}. Correct one of them, or remove its column.")


@lru_cache(maxsize=10_000)
def _name(cell: str) -> str:
    """Return the name, without the apostrophe that keeps a spreadsheet from running it."""
    if is_spreadsheet_error(cell):
        raise SpecError(f"{cell} is a spreadsheet's error, where a player's name belongs.")
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


@lru_cache(maxsize=1000)
def _is_result(cell: str) -> bool:
    try:
        score_of(brief(cell, _LONGEST_RESULT))
    except SpecError:
        return False
    return True
