"""Loads a game that may be named by a file. Never pass it a name that came over the network."""

import os
import re
from pathlib import Path
from typing import Any

from plyground_common.errors import SpecError
from plyground_common.text_files import read_text
from plyground_games import Game, load_game, load_game_file


def open_game(text: str, folder: Path = Path()) -> Game[Any]:
    """Load a built-in game, a file of rules such as `race.py:n=3`, or `tree:FILE`."""
    if file := re.fullmatch(r"(?!tree:|openspiel:)(.+\.py)(?::(.*))?", text.strip(), re.IGNORECASE):
        return load_game_file(folder / os.path.expanduser(file[1]), file[2] or "")  # noqa: PTH111
    kind, _, rest = text.strip().partition(":")
    path = folder / os.path.expanduser(rest)  # noqa: PTH111  # Path's raises for "~typo".
    is_inline = "[" in rest and not os.path.isfile(path)  # noqa: PTH113  # Path's raises if long.
    if kind != "tree" or not rest or is_inline:
        return load_game(text)
    notation = read_text(path)
    if not notation.strip():
        raise SpecError(f"{path} is empty. Write a tree in it, like [[3, 12], [2, 4]].")
    try:
        return load_game(f"tree:{notation}")
    except SpecError as error:
        raise SpecError(f"{path}: {error}") from None
