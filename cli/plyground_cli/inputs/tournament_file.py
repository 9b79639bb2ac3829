"""Reads a tournament's settings from a TOML file."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from plyground_games import SpecError
from plyground_games.text_files import read_toml

_TEXT_KEYS = ("name", "seed", "entry", "roster", "feedback", "output")


def read_tournament_file(path: Path, keys: Collection[str]) -> dict[str, Any]:
    if path.suffix.lower() == ".py":
        raise SpecError(f"{path} is not a tournament file. To enter it, write --agent {path}.")
    values = read_toml(path, keys)
    for key in ("submissions", "env"):
        if isinstance(values.get(key), str):
            values[key] = [values[key]]
    for key in ("agents", "references", "submissions"):
        agents = values.get(key, [])
        if not isinstance(agents, list) or not all(isinstance(agent, str) for agent in agents):
            raise SpecError(f'{path}: {key} must be a list of texts, like ["random", "mine.py"].')
    for key, value in values.items():
        if key in _TEXT_KEYS:
            if isinstance(value, bool | list | dict):
                raise SpecError(f"{path}: {key} must be one text, in quotes.")
            values[key] = str(value)
        elif isinstance(value, str) and value.isdecimal() and len(value) < 20:
            values[key] = int(value)
    return values
