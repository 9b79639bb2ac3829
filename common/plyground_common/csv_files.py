"""Writes CSV in which users' text stays text, even in a spreadsheet."""

import csv
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TextIO

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_writer(columns: Sequence[str], stream: TextIO) -> Callable[[Mapping[str, Any]], None]:
    """Write the header, and return a function to call with each row."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    return lambda row: writer.writerow([_cell(row[column]) for column in columns])


def _cell(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = " ".join(map(str, value)) if isinstance(value, list | tuple) else value
    return f"'{text}" if isinstance(text, str) and text.startswith(FORMULA_STARTS) else text
