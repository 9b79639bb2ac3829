"""Loads a game that may be named by a path. Never pass it a name that came over the network."""

import os
import re
from pathlib import Path
from typing import Any

from plyground_app.events import notify
from plyground_common.errors import SpecError
from plyground_common.text_files import read_text
from plyground_common.wording import brief
from plyground_games import Game, load_game, load_game_file
from plyground_games.catalogue import is_reserved
from plyground_games.kept_rules import RULES_OPTION, copies_of, kept_hashes, loaded_rulebooks
from plyground_games.rulebooks.entries import is_rules


def open_game(text: str, folder: Path = Path()) -> Game[Any]:
    """Load a built-in game, rules such as `race.py:n=3` or `rules/:n=3`, or `tree:FILE`."""
    if file := re.fullmatch(r"(?!tree:|openspiel:)(.+\.py)(?::(.*))?", text.strip(), re.IGNORECASE):
        return _load_rules(folder / os.path.expanduser(file[1]), file[2] or "")  # noqa: PTH111
    if rules := _folder_and_options(text.strip(), folder):
        return _load_rules(*rules)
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


def names_rules(text: str) -> bool:
    """Whether `PATH[:key=value,…]` is a file or a folder of rules, and no agent. Nothing is run."""
    return is_rules(Path(_split(text)[0]))


def _load_rules(path: Path, options: str) -> Game[Any]:
    """Load a user's rules. For a new version with several files, say which were taken."""
    known = kept_hashes()
    game = load_game_file(path, options)
    files = sorted(
        loaded_rulebooks[game.rules_hash].files, key=lambda name: (name.count("/"), name)
    )
    if len(files) > 1 and game.rules_hash not in known:
        names = brief(", ".join(files), 1000)
        notify(f"Agents can read the rules of {game.name}, which are these files: {names}.")
    return game


def _folder_and_options(text: str, folder: Path) -> tuple[Path, str] | None:
    """Return None if the text names a game, even though a folder may have that name too."""
    name, options = _split(text)
    path = folder / os.path.expanduser(name)  # noqa: PTH111
    if not name or RULES_OPTION.search(options):
        return None
    if not os.path.isdir(path):  # noqa: PTH112
        if "/" in name:
            raise SpecError(f"{brief(str(path), 300)} is neither a folder nor a .py file of rules.")
        return None
    if is_reserved(name) or (copies_of(name) and not is_rules(path)):
        return None
    return path, options


def _split(text: str) -> tuple[str, str]:
    """Split a path or a name from its parameters, at a colon that is no part of a Windows drive."""
    drive, rest = os.path.splitdrive(text)
    name, _, options = rest.partition(":")
    return drive + name, options
