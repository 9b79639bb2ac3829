"""Prints results as tables, JSON or CSV. Users' text stays text in all three."""

import csv
import enum
import json
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TextIO

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Format(enum.StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


class PlainFormat(enum.StrEnum):
    """For results that are not rows."""

    TABLE = "table"
    JSON = "json"


def printable(text: str) -> str:
    """Spells out the characters that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def without_passwords(text: str) -> str:
    """Takes them out of any URLs."""
    if "://" in text:
        # The @ is optional, so that a line without one is scanned only once.
        pattern = r"(\b\w+://[^\s:/@]*):[^@\n]*(@?)"
        text = re.sub(pattern, lambda url: f"{url[1]}@" if url[2] else url[0], text)
    return re.sub(r"(?<=[?&])(ssl)?password=[^&\s]*&?", "", text)


def show(text: str = "") -> None:
    """A result, for standard output."""
    print(printable(text), flush=True)


def say(text: str) -> None:
    """Progress, a warning or an error, for standard error."""
    print(printable(without_passwords(text)), file=sys.stderr, flush=True)


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=2), flush=True)


def show_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    write = csv_writer(columns, sys.stdout)
    for row in rows:
        write(row)


def csv_writer(columns: Sequence[str], stream: TextIO) -> Callable[[Mapping[str, Any]], None]:
    """Writes the header, and gives a function to call with each row."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_spreadsheet_cell, columns))
    return lambda row: writer.writerow([_spreadsheet_cell(row[column]) for column in columns])


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that begins with `>` marks a column that is aligned to the right."""
    from plyground_cli.table_layout import table_lines

    titles = list(map(printable, headings))
    texts = [[printable(str(cell)) for cell in row] for row in rows]
    print("\n".join(table_lines(titles, texts)), flush=True)


def _spreadsheet_cell(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = " ".join(map(str, value)) if isinstance(value, list) else value
    return f"'{text}" if isinstance(text, str) and text.startswith(FORMULA_STARTS) else text
