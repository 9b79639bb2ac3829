"""Formats numbers and text for messages."""

import re
import textwrap
from collections.abc import Sequence


def brief(text: str, most: int = 60) -> str:
    """Shorten a text to `most` characters, ending it with an ellipsis if it was cut."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def number(value: float) -> str:
    """Format to six significant digits, with no trailing zeros and no negative zero."""
    return f"{round(value, 9) + 0:.6g}" if abs(value) < 1e6 else f"{value:,.0f}"


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def tidy(value: float) -> float:
    """Round for JSON, to give 8.6 and 3 where arithmetic gave 8.600000000000001 and 3.0."""
    rounded = round(value, 12)
    return int(rounded) if rounded == int(rounded) else rounded


def megabytes(size: float) -> str:
    return f"{size / 2**20:,.0f} MB"


def size_in_words(size: float) -> str:
    """Unlike `megabytes`, this tells small sizes apart."""
    if size < 2**10:
        return count(int(size), "byte")
    amount, unit = (size / 2**10, "KB") if size < 2**20 else (size / 2**20, "MB")
    return f"{amount:,.1f}".removesuffix(".0") + f" {unit}"


def printable(text: str) -> str:
    """Escape the control characters that a terminal would act on."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def without_passwords(text: str) -> str:
    """Remove the passwords from any URLs in the text."""
    if "://" in text:
        # The @ is optional, so that a line without one is scanned only once.
        pattern = r"(\b\w+://[^\s:/@]*):[^@\n]*(@?)"
        text = re.sub(pattern, lambda url: f"{url[1]}@" if url[2] else url[0], text)
    return re.sub(r"(?<=[?&])(ssl)?password=[^&\s]*&?", "", text)


def quoted(title: str, text: str) -> str:
    """Put a bar before each line, so that an agent's output cannot pass for Plyground's."""
    return f"{title}\n{textwrap.indent(text.rstrip(), '  | ', lambda _: True)}"


def listed(items: Sequence[str]) -> str:
    """Join words as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def ordinal(number: int) -> str:
    is_teen = number % 100 in (11, 12, 13)
    suffix = "th" if is_teen else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
