"""Prints a command's result in the format that was asked for."""

import dataclasses
import enum
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from plyground_common.csv_files import write_csv
from plyground_common.documents import Document, as_latex, as_markdown, as_text
from plyground_common.wording import printable


class Format(enum.StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    LATEX = "latex"


class PlainFormat(enum.StrEnum):
    """For results that are not rows."""

    TABLE = "table"
    JSON = "json"


_WRITERS = {"table": as_text, "markdown": as_markdown, "latex": as_latex}


def show_result(
    format: Format | PlainFormat,
    document: Document,
    data: Any,
    rows: Iterable[Any] | None = None,
    columns: Sequence[str] = (),
) -> None:
    """Print `data` as JSON, `rows` as CSV, or else `document`.

    By default, the rows are `data` and the columns are the first row's keys. Data and rows may be
    dataclasses.
    """
    if format == "json":
        show_json(data)
    elif format == "csv":
        write_csv(map(_record, data if rows is None else rows), sys.stdout, columns)
    else:
        print(_WRITERS[format](document), flush=True)


def show(text: str = "") -> None:
    print(printable(text), flush=True)


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=_plain), flush=True)


def _plain(value: Any) -> Any:
    return value.isoformat() if isinstance(value, datetime) else _record(value)


def _record(row: Any) -> Mapping[str, Any]:
    if isinstance(row, Mapping):
        return row
    return {field.name: getattr(row, field.name) for field in dataclasses.fields(row)}
