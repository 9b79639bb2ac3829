"""Gives a program its options, which fill the placeholders in `./bot --depth {depth},depth=4`."""

import re
from collections.abc import Mapping, Sequence

from plyground_common import shell
from plyground_common.errors import SpecError, unknown
from plyground_common.options import split_items

# A shell's ${NAME} is none, and neither are the two that the referee fills.
_PLACEHOLDER = re.compile(r"(?<!\$)\{(?!python\}|snapshot\})([A-Za-z_]\w*)\}")
_OPTION = re.compile(r",\s*([A-Za-z_]\w*)\s*=")


def placeholders(command: str) -> list[str]:
    return list(dict.fromkeys(_PLACEHOLDER.findall(command)))


def split_program_options(text: str) -> tuple[str, str]:
    """Split `COMMAND,key=value,…`. A command with no placeholder keeps its commas."""
    for option in _OPTION.finditer(text):
        command, options = text[: option.start()], text[option.start() + 1 :]
        names = placeholders(command)
        is_argument = option[1] not in names and placeholders(options)  # The command goes on.
        if names and not is_argument and _closes_its_quotes(command):
            return command, options
    return text, ""


def _closes_its_quotes(command: str) -> bool:
    try:
        shell.split(command)
    except ValueError:
        return False
    return True


def filled(words: Sequence[str], options: str) -> list[str]:
    """Fill each placeholder with its option's value, which never adds a word."""
    values = split_items("the program", options)
    if not values:
        return list(words)
    _require_all(placeholders(" ".join(words)), values)
    return [_PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in words]


def _require_all(names: Sequence[str], values: Mapping[str, str]) -> None:
    for name in values:
        if name not in names:
            raise unknown("program option", name, names)
    for name in names:
        if not values.get(name):
            raise SpecError(f"The command has {{{name}}}, so give that a value, as in ,{name}=1.")
