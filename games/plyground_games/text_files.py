"""Reads text files as editors and shells save them."""

import codecs
import contextlib
import importlib.util
import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from plyground_games.errors import SpecError, unknown

_CODING_LINE = r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+"


def read_text(path: Path) -> str:
    """Takes UTF-8, UTF-16 with its byte-order mark (as PowerShell writes), and Windows-1252."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SpecError(f"Cannot read {path}: {error.strerror}.") from error
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if is_utf16 else ["utf-8-sig", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise SpecError(f"{path} is not a text file. Save it as UTF-8.")


def read_python(path: Path) -> bytes:
    """The file as it is, or in UTF-8 if Python would not take it as it was saved."""
    data = path.read_bytes()
    with contextlib.suppress(SyntaxError, ValueError, LookupError):
        if "\0" not in importlib.util.decode_source(data):
            return data
    with contextlib.suppress(SpecError):
        return re.sub(_CODING_LINE, r"\1utf-8", read_text(path), count=1).encode()
    return data


def entries_in(text: str) -> Iterator[tuple[int, str]]:
    """Each line's number, and what it holds before any comment, but for empty ones."""
    for number, line in enumerate(text.split("\n"), 1):
        if entry := line.partition("#")[0].strip(" \t\xa0,;\"'"):
            yield number, entry


def read_toml(path: Path, keys: Collection[str]) -> dict[str, Any]:
    """A key may be written in any case, and with `-` for `_`."""
    text = read_text(path).replace("\xa0", " ")  # As pasted from a page or a PDF.
    try:
        found = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SpecError(f"{path} is not valid TOML: {error}.{_hint(text, error)}") from None

    values: dict[str, Any] = {}
    for typed, value in found.items():
        key = typed.lower().replace("-", "_")
        if key not in keys:
            raise SpecError(f"{path}: {unknown('key', typed, keys)}")
        if key in values:
            raise SpecError(f"{path} sets {key} twice.")
        values[key] = value
    return values


def _hint(text: str, error: tomllib.TOMLDecodeError) -> str:
    if "\\" in str(error) or "hex value" in str(error):
        return " Write a path with / or between single quotes."
    if set(text) & set("“”\u2018\u2019"):
        return " Use straight quotes, not curly ones."
    if str(error).startswith(("Invalid value", "Expected newline")):
        return ' Text goes in quotes, like move_time = "10s".'
    return ""
