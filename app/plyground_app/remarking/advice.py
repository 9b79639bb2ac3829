"""Suggests the check of an agent's search that could explain a remark."""

import os
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from plyground_agents.analysis.diagnosis.standards import read_standard
from plyground_agents.spec.kinds import AgentSpec, PythonSpec
from plyground_common import shell
from plyground_common.options import join_items
from plyground_games import Game, SpecError

_TO_THE_END = 100  # The depth that a `Report` gives for a search to the end of the game.


class Subject(NamedTuple):
    """An agent that may draw remarks."""

    is_python: bool  # Only a Python agent's search can be checked.
    path: str = "FILE"  # Where the user has its code, if that is known, and any options.


def subject_of(kind: str, named: AgentSpec | None = None) -> Subject | None:
    """Describe an agent from its `Program.kind`, and its spec if the user named its code.

    A built-in agent is no subject, since the user has no bug of theirs to find in it.
    """
    if kind == "built-in":
        return None
    if isinstance(named, PythonSpec) and _is_named_by_path(named):
        path = f"{_path_of(named)}:{join_items(named.options)}".removesuffix(":")
        return Subject(is_python=True, path=path)
    return Subject(is_python=kind == "python")


def _is_named_by_path(spec: PythonSpec) -> bool:
    """A zip's files, and a class that was given in Python, are in a temporary folder of ours."""
    ours = str(Path(tempfile.gettempdir()).resolve() / "plyground-")
    return not spec.adapter and not str(spec.entry.resolve()).startswith(ours)


def _path_of(spec: PythonSpec) -> str:
    path = spec.entry.absolute()
    if spec.is_folder:
        path = path.parents[spec.stored_entry.count("/")]
    relative = os.path.relpath(path)
    return str(path) if relative.startswith("..") else relative


def search_for(game: Game[Any], depth: int) -> str | None:
    """Name the search to hold an agent to, or None if no search of this game can be checked.

    `depth` is what the agent reported, or 0. Where it will not do, the user is left to put in N.
    """
    algorithm = "expectimax" if game.traits.chance else "alphabeta"
    reported = algorithm if depth >= _TO_THE_END else f"{algorithm}:depth={depth}"
    if depth and _can_be_checked(game, reported):
        return reported
    return f"{algorithm}:depth=N" if _can_be_checked(game, f"{algorithm}:depth=1") else None


def command_for(subject: Subject, game: Game[Any], search: str) -> str:
    return shell.join(["plyground", "check", subject.path, "--game", game.spec, "--search", search])


def _can_be_checked(game: Game[Any], search: str) -> bool:
    try:
        read_standard(search, game)
    except SpecError:
        return False
    return True
