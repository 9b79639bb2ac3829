"""Parses the options of a game or an agent, as in `KIND:key=value,…`."""

import ast
import contextlib
import dataclasses
import enum
import math
import numbers
import re
import types
import typing
import warnings
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, Literal, NewType

from plyground_common.errors import SpecError, unknown
from plyground_common.wording import brief

Seconds = NewType("Seconds", float)
Bytes = NewType("Bytes", int)

_DURATION = re.compile(r"(\d+(?:\.\d*)?|\.\d+)\s*(ms|s|m|h)?")
_SIZE = re.compile(r"(\d+(?:\.\d*)?|\.\d+)\s*([kmg])(?:i?b)?")
_BOOLEANS = {"yes": True, "true": True, "no": False, "false": False}
_SECONDS_PER_UNIT = {"ms": 0.001, "s": 1.0, "m": 60.0, "h": 3600.0, None: 1.0}
_BYTES_PER_UNIT = {"k": 2**10, "m": 2**20, "g": 2**30}
_MAX_SECONDS = 10**9
_MAX_BYTES = 2**60
_COLLECTIONS = (list, tuple, dict, set)
_ITEM = re.compile(r"(?:\([^()=]*\)|\[[^][=]*\]|\{[^{}=]*\}|[^,])+")  # Commas may be in brackets.


@dataclasses.dataclass(frozen=True)
class Option:
    annotation: Any = Any  # `Any` if it is not known.
    value: Any = None  # The default or the given value. None if there is none, or it is not known.

    @property
    def type(self) -> Any:
        """The annotation without `| None`, such as `int`, `float`, `bool`, `str` or `Seconds`."""
        kinds = [kind for kind in _alternatives(self.annotation) if kind is not type(None)]
        if set(kinds) == {int, float}:
            return float
        return kinds[0] if len(kinds) == 1 else Any


@dataclasses.dataclass(frozen=True)
class Options:
    """The options that a game or an agent takes."""

    known: dict[str, Option]
    takes_others: bool = False

    def type_of(self, key: str) -> Any:
        return self.known.get(key, Option()).type

    def read(self, kind: str, texts: Mapping[str, str]) -> dict[str, Any]:
        """Convert each text to its option's type."""
        values = {}
        for key, text in texts.items():
            if key not in self.known and not (self.takes_others and key.isidentifier()):
                raise unknown(f"{kind} option", key, self.known)
            option = self.known.get(key, Option())
            is_none = text == "None" and type(None) in _alternatives(option.annotation)
            values[key] = None if is_none else _convert(key, text, option.type)
        return values


def require_range(name: str, value: float | None, lowest: float, highest: float) -> None:
    if value is not None and not lowest <= value <= highest:
        given = brief(f"{value:,}")
        raise SpecError(f"{name} must be from {lowest:,} to {highest:,}, not {given}.")


def parse_duration(text: str) -> Seconds:
    match = _DURATION.fullmatch(text.strip().lower())
    if not match:
        raise SpecError(
            f"{brief(text)!r} is not a length of time. Write it like 100ms, 2.5s or 3m."
        )
    seconds = float(match[1]) * _SECONDS_PER_UNIT[match[2]]
    if seconds > _MAX_SECONDS:
        raise SpecError(f"{brief(text)!r} is too long a time.")
    return Seconds(seconds)


def parse_size(text: str) -> int:
    """Return a size in bytes. A megabyte is 1,024 kilobytes, as is usual for memory."""
    match = _SIZE.fullmatch(text.strip().lower())
    if not match:
        raise SpecError(f"{brief(text)!r} is not a size. Write it like 512MB or 2GB.")
    size = float(match[1]) * _BYTES_PER_UNIT[match[2]]
    if size > _MAX_BYTES:
        raise SpecError(f"{brief(text)!r} is too large a size.")
    return int(size)


def parse_options(kind: str, cls: type[Any], text: str) -> dict[str, Any]:
    """Parse `key=value,…` as arguments of the dataclass `cls`, by the types of its fields."""
    return options_of_fields(cls).read(kind, split_items(kind, text))


def options_of_fields(cls: type[Any]) -> Options:
    """List the fields of a dataclass. None of them can be set to None."""
    hints = typing.get_type_hints(cls)
    return Options({f.name: Option(Option(hints[f.name]).type) for f in dataclasses.fields(cls)})


def split_items(kind: str, text: str) -> dict[str, str]:
    """Split `key=value,…`, and leave the values as text."""
    texts: dict[str, str] = {}
    for item in filter(str.strip, _ITEM.findall(text)):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            raise SpecError(f"Write {kind}'s options as key=value, not {brief(item)!r}.")
        if key in texts:
            raise SpecError(f"{kind}'s option {key} is given twice.")
        texts[key] = value
    return texts


def join_items(texts: Mapping[str, str]) -> str:
    return ",".join(f"{key}={text}" for key, text in texts.items())


def type_for(annotation: Any, default: object) -> Any:
    """Return a parameter's annotation, or if that says nothing, the type of its default."""
    if annotation not in (Any, object):
        return annotation
    return Any if default is None else type(default)


def read_literal(text: str) -> object:
    """Read a value of unknown type: a Python literal such as 3, 0.5 or [1,2], or else text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    failures = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)
    with contextlib.suppress(*failures), warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text)
    return text


def written(value: object) -> str:
    """Write a value as an option's text. A whole number has no decimal point."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def changed_options(instance: Any) -> str:
    """Write the fields that differ from their defaults, as `parse_options` reads them."""
    return ",".join(
        f"{field.name}={_written(getattr(instance, field.name), field.type)}"
        for field in dataclasses.fields(instance)
        if getattr(instance, field.name) != field.default
    )


def _written(value: Any, annotation: Any) -> str:
    if annotation is Bytes:
        return f"{value / 1024:f}".rstrip("0").rstrip(".") + "KB"
    return str(value)


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return _alternatives(arguments[0])
    return arguments if origin in (typing.Union, types.UnionType) else (annotation,)


def _convert(key: str, text: str, target: Any) -> object:
    if target is Seconds:
        return parse_duration(text)
    if target is Bytes:
        return parse_size(text)
    if target is bool:
        if text.lower() not in _BOOLEANS:
            raise SpecError(f"{key} must be yes or no, not {brief(text)!r}.")
        return _BOOLEANS[text.lower()]
    if typing.get_origin(target) is Literal:
        return _choice(key, text, {str(value): value for value in typing.get_args(target)})
    kind = typing.get_origin(target) or target
    kind = kind if isinstance(kind, type) else object
    if issubclass(kind, enum.Enum):
        names = {m.value if isinstance(m.value, str) else m.name: m for m in kind}
        return _choice(key, text, names)
    if issubclass(kind, numbers.Number):
        return _number(key, text, kind)
    if not text:
        raise SpecError(f"Give {key} a value after its =.")
    if issubclass(kind, str | PurePath):
        return kind(text)
    return _collection(key, text, kind) if kind in _COLLECTIONS else read_literal(text)


def _choice(key: str, text: str, choices: Mapping[str, object]) -> object:
    if text not in choices:
        raise unknown(key, text, choices)
    return choices[text]


def _collection(key: str, text: str, kind: Any) -> object:
    value = read_literal(text)
    if isinstance(value, _COLLECTIONS) and isinstance(value, dict) == (kind is dict):
        with contextlib.suppress(TypeError):  # A set cannot hold a list.
            return kind(value)
    example = "{'a':1}" if kind is dict else "[1,2]"
    raise SpecError(f"{key} must be a {kind.__name__}, like {example}, not {brief(text)!r}.")


def _number(key: str, text: str, target: Any) -> object:
    try:
        number = target(text)
        if math.isfinite(number):
            return number
    except OverflowError:
        raise SpecError(f"{brief(text)!r} is too large for {key}.") from None
    except (ArithmeticError, TypeError, ValueError):
        pass
    kind = "whole number" if target is int else "number"
    raise SpecError(f"{key} must be a {kind}, not {brief(text)!r}.")
