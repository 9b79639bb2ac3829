"""Reads a tournament's settings from a TOML file."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from plyground_agents.text_files import read_text
from plyground_games import SpecError
from plyground_games.options import unknown


def read_tournament_file(path: Path, keys: Collection[str]) -> dict[str, Any]:
    """A key is an option's name, with `-` or `_`."""
    if path.suffix.lower() == ".py":
        raise SpecError(f"{path} is not a tournament file. To enter it, write --agent {path}.")
    text = read_text(path)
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

    agents = values.get("agents", [])
    if not isinstance(agents, list) or not all(isinstance(agent, str) for agent in agents):
        raise SpecError(f'{path}: agents must be a list of texts, like ["random", "mine.py"].')
    if "seed" in values:
        values["seed"] = str(values["seed"])
    return values


def _hint(text: str, error: tomllib.TOMLDecodeError) -> str:
    if "\\" in str(error) or "hex value" in str(error):
        return " Write a path with / or between single quotes."
    if set(text) & set("“”\u2018\u2019"):
        return " Use straight quotes, not curly ones."
    if str(error).startswith(("Invalid value", "Expected newline")):
        return ' Text goes in quotes, like move_time = "10s".'
    return ""
