"""What may follow the command in `uci:COMMAND,key=value,…`."""

import re
from dataclasses import dataclass, fields
from typing import NamedTuple

from plyground_games.options import Seconds, parse_options, require_range

_OPTION = re.compile(r",\s*([\w -]+?)\s*=([^,]*)$")


@dataclass(frozen=True)
class _Limits:
    depth: int | None = None
    nodes: int | None = None
    time: Seconds | None = None


class UciOptions(NamedTuple):
    depth: int | None
    nodes: int | None
    time: float | None
    settings: dict[str, str]  # The engine's own.


def split_options(text: str) -> tuple[str, str]:
    """The command, and its options."""
    command = text
    while found := _OPTION.search(command):
        command = command[: found.start()]
    return command, text[len(command) + 1 :]


def read_options(text: str) -> UciOptions:
    pairs = [[part.strip() for part in item.split("=", 1)] for item in text.split(",") if item]
    ours = [field.name for field in fields(_Limits)]
    limits = ",".join(f"{key}={value}" for key, value in pairs if key in ours)
    given = _Limits(**parse_options("uci", _Limits, limits))
    require_range("depth", given.depth, 1, 1000)
    require_range("nodes", given.nodes, 1, 10**12)
    require_range("time, in seconds,", given.time, 0.001, 86_400)
    settings = {key: value for key, value in pairs if key not in ours}
    return UciOptions(given.depth, given.nodes, given.time, settings)
