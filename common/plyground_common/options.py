"""Parses the options of a game or an agent, as in `KIND:key=value,…`."""

import dataclasses
import enum
import math
import re
import typing
from typing import Any, NewType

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
    hints = typing.get_type_hints(cls)
    types = {field.name: hints[field.name] for field in dataclasses.fields(cls)}
    options: dict[str, Any] = {}
    for item in filter(str.strip, text.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            raise SpecError(f"Write {kind}'s options as key=value, not {brief(item)!r}.")
        if key not in types:
            raise unknown(f"{kind} option", key, types)
        if key in options:
            raise SpecError(f"{kind}'s option {key} is given twice.")
        options[key] = _convert(key, value, types[key])
    return options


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


def _convert(key: str, text: str, annotation: Any) -> object:
    target = (typing.get_args(annotation) or (annotation,))[0]  # `X | None` is read as X.
    if target is Seconds:
        return parse_duration(text)
    if target is Bytes:
        return parse_size(text)
    if target is str:
        if not text:
            raise SpecError(f"Give {key} a value after its =.")
        return text
    if target is bool:
        if text.lower() not in _BOOLEANS:
            raise SpecError(f"{key} must be yes or no, not {brief(text)!r}.")
        return _BOOLEANS[text.lower()]
    if issubclass(target, enum.Enum):
        names = [member.value for member in target]
        if text not in names:
            raise unknown(key, text, names)
        return target(text)
    return _number(key, text, target)


def _number(key: str, text: str, target: Any) -> object:
    try:
        number = target(text)
        if math.isfinite(number):
            return number
    except OverflowError:
        raise SpecError(f"{brief(text)!r} is too large for {key}.") from None
    except ValueError:
        pass
    kind = "whole number" if target is int else "number"
    raise SpecError(f"{key} must be a {kind}, not {brief(text)!r}.")
