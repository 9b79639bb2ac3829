"""Files that a program uses where they lie. Its version holds only while they stay the same."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path


def pin(paths: Iterable[Path]) -> dict[str, str]:
    """Each file's hash, by its path."""
    return {str(path): _digest(path) for path in sorted(paths)}


def changed_pin(pinned: Mapping[str, str]) -> str:
    """Names a file that is no longer as it was pinned. Empty if there is none."""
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
