"""Gives agents their default names, and finds the paths that a user named."""

from collections.abc import Mapping
from pathlib import Path

from plyground_common.options import join_items

LONGEST_DEFAULT_NAME = 60  # Leaves room for "#2" within the referee's limit.


def existing_path(folder: Path, text: str) -> Path | None:
    try:
        path = folder / Path(text).expanduser()
        return path if text and path.exists() else None
    except (OSError, RuntimeError):  # It is too long to be a path, or names an unknown user.
        return None


def fit_for_a_name(text: str) -> str:
    """Replace the characters that an agent's name may not have."""
    return "".join(c if c.isprintable() and c != "@" else "_" for c in text).strip() or "_"


def as_name(text: str) -> str:
    return fit_for_a_name(text[:LONGEST_DEFAULT_NAME])


def name_with_options(name: str, options: Mapping[str, str]) -> str:
    """Return a name like `mine:centre=2,depth=4`. Any options in `name` are replaced."""
    stem = name.partition(":")[0]
    return as_name(f"{stem}:{join_items(dict(sorted(options.items())))}" if options else name)
