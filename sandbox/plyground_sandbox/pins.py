"""Hashes the files that a program uses in place. Its version is valid until one changes."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path


def pin(paths: Iterable[Path]) -> dict[str, str]:
    """Map each path to the hash of its file."""
    return {str(path): _digest(path) for path in sorted(paths)}


def changed_pin(pinned: Mapping[str, str]) -> str:
    """Describe the first pinned file that has changed, or return "" if none has."""
    for path, digest in pinned.items():
        if _digest(Path(path)) != digest:
            return (
                f"{path} has changed since the program that uses it was entered. Put it back, or "
                "enter the program again: as a folder with an agent.toml, all its files are frozen"
            )
    return ""


def _digest(path: Path) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
