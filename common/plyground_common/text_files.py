"""Reads text files as editors, spreadsheets and shells save them."""

import contextlib
import contextvars
import importlib.util
import logging
import re
import tomllib
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from plyground_common.errors import SpecError, unknown
from plyground_common.wording import brief

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16")
# Each extra encoding makes detection worse. With cp1250, most cp1252 files with ½ are misread.
_LEGACY = ("cp1252", "cp1251", "gb18030", "cp932", "cp949")

_MOST_TOML_LEVELS = 10
_MOST_TOML_DIGITS = 100
# tomllib's time and memory grow with the square of a dotted key's length.
_OVERLONG_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}"""
)

log = logging.getLogger(__name__)

_chosen_encoding = contextvars.ContextVar[str | None]("encoding", default=None)


@contextlib.contextmanager
def using_encoding(name: str | None) -> Iterator[None]:
    """Within the block, read files that are not Unicode in this encoding. None detects each."""
    if name is not None:
        from chardet.registry import lookup_encoding

        if not lookup_encoding(name):
            raise SpecError(f"Unknown encoding {brief(name)!r}. Name one like cp1250 or mac-roman.")
    token = _chosen_encoding.set(name)
    try:
        yield
    finally:
        _chosen_encoding.reset(token)


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path), path)


def decode_text(data: bytes, origin: object) -> str:
    """Decode a file, and normalize its line endings. `origin` names the file in messages."""
    import chardet  # It takes 80 ms to import.

    chosen = _chosen_encoding.get()
    encoding = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=[*_UNICODE, *([chosen] if chosen else _LEGACY)],
        no_match_encoding=chosen,
        compat_names=False,
    )["encoding"]
    try:
        text = data.decode(encoding) if encoding else None
    except UnicodeError:
        raise SpecError(f"{origin} is not valid {encoding}. Save it as UTF-8.") from None
    if text is None or "\0" in text:
        raise SpecError(f"{origin} is not a text file. Save it as UTF-8.")
    if encoding not in _UNICODE and not chosen:
        other = "cp1250" if encoding == "cp1252" else "cp1252"
        _warn_once(
            f"{origin} is not Unicode, and was read as {encoding}. If letters come out wrong, "
            f"save it as UTF-8, or name its encoding, like --encoding {other}."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_source(path: Path) -> str:
    """Decode a Python file as Python does: as UTF-8, unless it has a coding line."""
    data = read_bytes(path)
    try:
        source = importlib.util.decode_source(data)
    except (SyntaxError, ValueError, LookupError):
        source = None
    if source is None or "\0" in source:
        raise SpecError(f"Python cannot decode {path.name}. In your editor, save it as UTF-8.")
    return source


def entries_in(text: str) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each line that is not blank, without its # comment."""
    for number, line in enumerate(text.split("\n"), 1):
        if entry := line.partition("#")[0].strip(" \t\xa0,;\"'"):
            yield number, entry


def read_toml(path: Path, keys: Collection[str]) -> dict[str, Any]:
    """Read a TOML file that may set only `keys`, written in any case and with `-` for `_`."""
    values: dict[str, Any] = {}
    for typed, value in _parse_toml(path).items():
        key = typed.lower().replace("-", "_")
        if key not in keys:
            raise SpecError(f"{path}: {unknown('key', typed, keys)}")
        if key in values:
            raise SpecError(f"{path} sets {key} twice.")
        _check_toml_value(value, f"{path}: {key}")
        values[key] = value
    return values


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SpecError(f"Cannot read {brief(str(path), 300)}: {error.strerror}.") from error
    except ValueError:
        raise SpecError(f"{brief(str(path))!r} cannot be a file's name.") from None


@cache
def _warn_once(notice: str) -> None:
    log.warning("%s", notice)


def _parse_toml(path: Path) -> dict[str, Any]:
    text = read_text(path).replace("\xa0", " ")  # Pasted text may have no-break spaces.
    if _OVERLONG_KEY.search(text):
        raise SpecError(f"{path} is nested too deeply.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause = brief(str(error), 300)
        raise SpecError(f"{path} is not valid TOML: {cause}.{_hint(text, error)}") from None
    except RecursionError:
        raise SpecError(f"{path} is nested too deeply.") from None
    except ValueError:  # Python limits the digits of an integer.
        raise SpecError(f"{path} holds a number that is too large.") from None


def _check_toml_value(value: object, place: str, level: int = 0) -> None:
    """Refuse a value that would break later code: too deep, too large, or holding a null."""
    if level > _MOST_TOML_LEVELS:
        raise SpecError(f"{place} is nested too deeply.")
    if isinstance(value, int) and abs(value) >= 10**_MOST_TOML_DIGITS:
        raise SpecError(f"{place} holds a number that is too large.")
    if isinstance(value, str) and "\0" in value:
        raise SpecError(f"{place} holds a null character.")
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            _check_toml_value(item, place, level + 1)


def _hint(text: str, error: tomllib.TOMLDecodeError) -> str:
    if "\\" in str(error) or "hex value" in str(error):
        return " Write a path with / or between single quotes."
    if set(text) & set("“”\u2018\u2019"):
        return " Use straight quotes, not curly ones."
    if str(error).startswith(("Invalid value", "Expected newline")):
        return ' Text goes in quotes, like move_time = "10s".'
    return ""
