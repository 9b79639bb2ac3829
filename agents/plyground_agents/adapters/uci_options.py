"""Parses the options in `uci:COMMAND,key=value,…`, and turns them into `setoption` commands."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import NamedTuple

from plyground_common.errors import unknown
from plyground_common.options import (
    Option,
    Seconds,
    options_of_fields,
    parse_options,
    read_literal,
    require_range,
    type_for,
)
from plyground_common.wording import brief
from plyground_games import SpecError

_KEY = re.compile(r"[\w\s().-]+")
_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]{1,20}")
_ON = ("true", "yes", "on", "1")
_OFF = ("false", "no", "off", "0")
_FIELDS = ("default", "min", "max", "var")


class _Fixed(NamedTuple):
    """An engine option that must have the same value in every match."""

    spellings: tuple[str, ...]  # The ways to write that value. The engine is sent the first.
    why: str


_FIXED = {
    "ponder": _Fixed(_OFF, "an engine may not think on its opponent's turn"),
    "multipv": _Fixed(("1",), "only an engine's best move is used"),
    "uci_chess960": _Fixed(_OFF, "only standard chess is played, not Chess960"),
    "uci_variant": _Fixed(("chess", "standard", "normal"), "only standard chess is played"),
}


@dataclass(frozen=True)
class _Limits:
    depth: int | None = None
    nodes: int | None = None
    time: Seconds | None = None


@dataclass(frozen=True, kw_only=True)
class UciOptions(_Limits):
    settings: dict[str, str]  # The engine's own options.


class EngineOption(NamedTuple):
    """An option that an engine declares. Engines stray from the standard, so it stays text."""

    name: str
    type: str
    default: str
    min: str
    max: str
    choices: list[str]


def split_options(text: str) -> tuple[str, str]:
    """Split `COMMAND,key=value,…` into the command and its options."""
    parts = text.split(",")
    first = len(parts)
    while first > 1 and _is_option(parts[first - 1]):
        first -= 1
    return ",".join(parts[:first]), ",".join(parts[first:])


def read_options(text: str) -> UciOptions:
    """Parse the options, and check all that can be checked without starting the engine."""
    limit_names = [field.name for field in fields(_Limits)]
    limits, settings, seen = [], {}, set()
    for item in filter(None, text.split(",")):
        if not _is_option(item):
            raise SpecError(f"Write an engine's options as key=value, not {brief(item)!r}.")
        key, _, value = item.partition("=")
        key, value = " ".join(key.split()), value.strip()
        if key in limit_names:
            limits.append(item)
            continue
        if key.lower() in seen:
            raise SpecError(f"The engine's option {key} is given twice.")
        seen.add(key.lower())
        _check_setting(key, value)
        if key.lower() not in _FIXED:
            settings[key] = value

    given = UciOptions(**parse_options("uci", _Limits, ",".join(limits)), settings=settings)
    require_range("depth", given.depth, 1, 1000)
    require_range("nodes", given.nodes, 1, 10**12)
    require_range("time, in seconds,", given.time, 0.001, 86_400)
    return given


def parse_declaration(line: str) -> EngineOption | None:
    """Parse an engine's `option name … type …` line. Return None if it names no option."""
    words = line.split()
    if words[:2] != ["option", "name"] or len(words) < 3:
        return None
    end = next((i for i in range(3, len(words) - 1) if words[i] == "type"), len(words))
    kind = "".join(words[end + 1 : end + 2]).lower()
    values: dict[str, list[list[str]]] = {field: [] for field in _FIELDS}
    current: list[str] = []
    for word in words[end + 2 :]:
        if word in values:
            current = []
            values[word].append(current)
        else:
            current.append(word)
    default, low, high, choices = ([" ".join(value) for value in values[f]] for f in _FIELDS)
    name = " ".join(words[2:end])
    return EngineOption(name, kind, "".join(default[:1]), "".join(low), "".join(high), choices)


def setoption_commands(settings: Mapping[str, str], declared: Iterable[EngineOption]) -> list[str]:
    """Raise `SpecError` for a setting that the engine lacks, or a value that it cannot take."""
    options = {option.name.lower(): option for option in declared}
    commands = []
    usual = {name: fixed.spellings for name, fixed in _FIXED.items()} | {"uci_analysemode": _OFF}
    for name, spellings in usual.items():
        if name in options and options[name].default.lower() not in spellings:
            commands.append(f"setoption name {options[name].name} value {spellings[0]}")

    for name, text in settings.items():
        option = options.get(name.lower())
        if option is None:
            raise unknown("engine option", name, [option.name for option in options.values()])
        if option.type != "button":
            commands.append(f"setoption name {option.name} value {_value_for(option, text)}")
        elif not text or _is_on(option, text):
            commands.append(f"setoption name {option.name}")
    return commands


def engine_options(text: str, declared: Iterable[EngineOption]) -> dict[str, Option]:
    """List the limits and the engine's own options, with the values in `text` or their defaults."""
    given = read_options(text)
    limits = options_of_fields(_Limits).known
    known = {name: Option(limit.type, getattr(given, name)) for name, limit in limits.items()}
    own = {each.name.lower(): (each.name, each.default) for each in declared}
    for name, value in given.settings.items():
        own[name.lower()] = (own.get(name.lower(), [name])[0], value)
    for key in [key for key in own if key not in _FIXED]:
        name, present = own[key][0], read_literal(own[key][1])
        known.setdefault(name, Option(type_for(object, present), present))
    return known


def _is_option(item: str) -> bool:
    key, equals, _ = item.partition("=")
    return bool(equals and _KEY.fullmatch(key.strip()))


def _check_setting(key: str, value: str) -> None:
    if not value.isprintable():
        raise SpecError(f"The value of {key} must be printable, unlike {brief(value)!r}.")
    fixed = _FIXED.get(key.lower())
    if fixed and value.lower() not in fixed.spellings:
        raise SpecError(
            f"{key} can only be {fixed.spellings[0]}, not {brief(value)!r}: {fixed.why}."
        )


def _value_for(option: EngineOption, text: str) -> str:
    if option.type == "check":
        return "true" if _is_on(option, text) else "false"
    if option.type == "spin" and _WHOLE_NUMBER.fullmatch(option.default or "0"):
        return str(_number_for(option, text))
    if option.type == "combo" and option.choices and text not in option.choices:
        choices = [*option.choices, option.default]
        for choice in choices:
            if choice and choice.lower() == text.lower():
                return choice
        raise unknown(f"value of {option.name}", text, option.choices)
    return text


def _is_on(option: EngineOption, text: str) -> bool:
    if text.lower() not in (*_ON, *_OFF):
        raise SpecError(f"{option.name} must be true or false, not {brief(text)!r}.")
    return text.lower() in _ON


def _number_for(option: EngineOption, text: str) -> int:
    if not _WHOLE_NUMBER.fullmatch(text):
        raise SpecError(f"{option.name} must be a whole number, not {brief(text)!r}.")
    has_range = _WHOLE_NUMBER.fullmatch(option.min) and _WHOLE_NUMBER.fullmatch(option.max)
    if has_range and text != option.default:
        require_range(option.name, int(text), int(option.min), int(option.max))
    return int(text)
