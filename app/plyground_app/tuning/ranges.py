"""Reads `--vary`: the values that each option may take."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plyground_common.errors import SpecError
from plyground_common.options import Option, Options, Seconds, read_literal
from plyground_common.wording import brief

Values = dict[str, str]  # Options by name. Each value is text, as in an agent's spec.

_FORMS = "NAME=LOW..HIGH or NAME=ONE,OTHER,…"
_NARROWEST = 1e-9  # As a share of the ends. The candidates in such a range could round alike.
_LARGEST = 1e15  # A float holds every whole number up to this.


@dataclass(frozen=True)
class Interval:
    name: str
    low: float
    high: float
    is_whole: bool
    start: float | None = None  # The agent's own value, if that is known.

    @property
    def extremes(self) -> tuple[str, ...]:
        return self.text_at(0), self.text_at(1)

    @property
    def start_share(self) -> float:
        return 0.5 if self.start is None else min(max(self.share_of(self.start), 0), 1)

    def share_of(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def value_at(self, share: float) -> float:
        return self.low + share * (self.high - self.low)

    def text_at(self, share: float) -> str:
        """The value that lies a share of the way up, rounded to about a thousandth of the range."""
        places = 0 if self.is_whole else 3 - math.floor(math.log10(self.high - self.low))
        value = min(max(round(self.value_at(share), places), self.low), self.high)
        return f"{value:z.15f}".rstrip("0").rstrip(".") if abs(value) < 1e-4 else f"{value:.15g}"

    def is_start(self, text: str) -> bool:
        return float(text) == self.start


@dataclass(frozen=True)
class Choices:
    name: str
    texts: tuple[str, ...]
    start: str | None = None  # The agent's own value, if that is one of the texts.

    @property
    def extremes(self) -> tuple[str, ...]:
        return self.texts

    def is_start(self, text: str) -> bool:
        return text == self.start


Range = Interval | Choices


def read_ranges(texts: Sequence[str], known: Mapping[str, Option]) -> list[Range]:
    """An option that is not `known` is whole if both ends of its range are written so."""
    ranges: dict[str, Range] = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        if not (name and values) or "=" in values:
            raise SpecError(f"Write each option to vary as {_FORMS}, not {brief(text)!r}.")
        if name in ranges:
            raise SpecError(f"--vary names {name} twice.")
        read = _interval if ".." in values and "," not in values else _choices
        ranges[name] = read(name, values, known.get(name, Option()))
    return list(ranges.values())


def _interval(name: str, text: str, option: Option) -> Interval:
    if option.type not in (int, float, Seconds, Any):
        raise SpecError(f"{name} is not a plain number, so list its values: {name}=ONE,OTHER,…")
    ends = [end.strip() for end in text.split("..", 1)]
    if "..." in text or not all(ends):
        raise SpecError(f"Write {name}'s range as LOW..HIGH, not {brief(text)!r}.")
    if option.type is int and any(isinstance(read_literal(end), float) for end in ends):
        raise SpecError(
            f"{name} is a whole number, so it cannot range over {brief(text)}. If it takes "
            "fractions, give it a value like 1.0, or annotate it as a float."
        )
    low, high = (_value(name, end, option) for end in ends)
    if not (_is_number(low) and _is_number(high)):
        raise SpecError(f"The ends of {name}'s range must be numbers, unlike {brief(text)!r}.")
    if high <= low:
        raise SpecError(f"{name}'s range must go from low to high, unlike {brief(text)!r}.")
    if high - low < _NARROWEST * max(abs(low), abs(high), 1):
        raise SpecError(f"{name}'s range is too narrow to tune: {brief(text)!r}.")
    is_whole = isinstance(low, int) and isinstance(high, int)
    return Interval(name, low, high, is_whole, option.value if _is_number(option.value) else None)


def _choices(name: str, text: str, option: Option) -> Choices:
    texts = tuple(dict.fromkeys(each.strip() for each in text.split(",")))
    if len(texts) < 2 or not all(texts):
        raise SpecError(f"Give {name} two values or more, as {_FORMS}, not {brief(text)!r}.")
    own = [each for each in texts if _value(name, each, option) == option.value]
    return Choices(name, texts, own[0] if own else None)


def _value(name: str, text: str, option: Option) -> Any:
    return Options({name: option}).read("the agent", {name: text})[name]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < _LARGEST
