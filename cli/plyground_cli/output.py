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
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def without_passwords(text: str) -> str:
    """Takes them out of any URLs."""
    text = re.sub(r"(\b\w+://[^\s:/@]*):[^@\n]*@", r"\1@", text) if "://" in text else text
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
    writer.writerow(columns)
    return lambda row: writer.writerow([_spreadsheet_cell(row[column]) for column in columns])


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that begins with `>` marks a column that is aligned to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        title = Text(heading.removeprefix(">"))
        table.add_column(title, justify="right" if heading[0] == ">" else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as drawn:
        console.print(table)
    print(*(line.rstrip() for line in drawn.get().splitlines()), sep="\n", flush=True)


def _spreadsheet_cell(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = " ".join(map(str, value)) if isinstance(value, list) else value
    return f"'{text}" if isinstance(text, str) and text.startswith(FORMULA_STARTS) else text
