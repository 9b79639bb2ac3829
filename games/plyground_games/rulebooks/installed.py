"""Finds the games that installed packages offer, and hashes them. They run where they are."""

import inspect
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from plyground_games.game import Game
from plyground_games.kept_rules import hash_of
from plyground_games.rulebooks.sources import Sources

ENTRY_POINTS = "plyground.games"


@cache
def entry_points() -> dict[str, metadata.EntryPoint]:
    return {point.name: point for point in metadata.entry_points(group=ENTRY_POINTS)}


def whole_hash(rules: type[Game[Any]]) -> str:
    """Hash the class's module with all that it uses, as if the user had named its file."""
    sources = sources_of(rules)
    return module_hash(rules) if sources.is_lone else sources.rulebook().hash


def module_hash(rules: type[Game[Any]]) -> str:
    return hash_of(inspect.getsource(sys.modules[rules.__module__]).rstrip() + "\n")


def sources_of(rules: type[Game[Any]]) -> Sources:
    """Gather the game's files. Modules of its own distribution count, and others are libraries."""
    distribution = entry_points()[rules.name].dist
    paths = (distribution and distribution.files) or []
    return Sources(Path(inspect.getfile(rules)), {path.parts[0].split(".")[0] for path in paths})
