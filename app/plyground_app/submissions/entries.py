"""Finds, in one student's folder, the file to run."""

import re
from pathlib import Path
from typing import NamedTuple

from plyground_agents.spec.folders import MANIFEST
from plyground_agents.spec.python_source import imported_packages, require_decodable
from plyground_agents.spec.snapshots import files_under
from plyground_common.wording import brief
from plyground_games import SpecError


class Entry(NamedTuple):
    path: Path
    has_rivals: bool  # Whether another file might be meant.
    notes: list[str]


def find_entry(folder: Path, usual: str) -> Entry:
    """Nearer the top is better, and then the alphabet."""
    files = sorted(files_under(folder), key=lambda path: (len(path.parts), path))
    python = [path for path in files if path.suffix.lower() == ".py"]
    players = _outermost([path for path in python if _has_choose(path)])
    candidates = (
        [path for path in files if path.name == MANIFEST]
        or [path for path in python if path.name.lower() == usual.lower()]
        or players
        or (python if len(python) == 1 else [])
    )
    if not candidates:
        require_decodable(python)
        names = brief(", ".join(_names(files, folder)), 200)
        wanted = f"It holds no {usual}, and no other Python file with a `choose` method"
        raise SpecError(f"{wanted}. It has {names}." if files else "It holds no code.")
    chosen, notes = candidates[0], []
    rivals = players if chosen.name != MANIFEST else []
    name, *others = _names(list(dict.fromkeys([*candidates, *rivals])), folder)
    if others:
        notes.append(f"{name} plays, though {brief(' or '.join(others), 200)} might be meant.")
    if outside := [path for path in files if not path.is_relative_to(chosen.parent)]:
        names = brief(", ".join(_names(outside, folder)), 200)
        notes.append(f"Left out, as outside the folder of {name}: {names}.")
    return Entry(chosen, bool(others), notes)


def _has_choose(path: Path) -> bool:
    """By its text, so that a file with a syntax error is still found, and says so."""
    return bool(re.search(rb"def\s+choose\s*\(", path.read_bytes()))


def _outermost(paths: list[Path]) -> list[Path]:
    """One that another imports is its base, or its sparring partner."""
    imported = {name for path in paths for name in imported_packages(path)}
    return [path for path in paths if path.stem not in imported] or paths


def _names(paths: list[Path], folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in paths]
