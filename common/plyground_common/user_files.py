"""Lists the files of a user's agent or game that may be stored, and limits their size."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NoReturn

from plyground_common.errors import SpecError
from plyground_common.wording import megabytes

MAX_BYTES = 50 * 2**20
MAX_FILES = 10_000

Files = dict[str, Path]  # Each key is a path within the stored copy.

CLUTTER = re.compile(r"\..*|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini")


class TooLarge(SpecError):
    """An agent or a game has too many files or bytes to be stored."""


def is_clutter(path: Path) -> bool:
    """Whether a path was left by an editor, a tool or a referee, and is never stored."""
    is_virtual_environment = (path / "pyvenv.cfg").exists()
    database = path.with_name(re.sub(r"(?<=.)(-wal|-shm|-journal|\.lock)$", "", path.name))
    is_results = database.name == "plyground.db" or _is_referee_database(database)
    return bool(CLUTTER.fullmatch(path.name)) or is_virtual_environment or is_results


def files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, onerror=refuse_unreadable, followlinks=True):
        folders[:] = [name for name in folders if not is_clutter(Path(parent, name))]
        for path in (Path(parent, name) for name in names):
            if path.is_file() and not is_clutter(path):
                yield path


def within_limits(paths: Iterable[Path], root: Path, agent: Path) -> Files:
    """Key the paths relative to `root`. Refuse links that leave it, and too much data."""
    files, real_root = {}, root.resolve()
    for path in paths:
        if path != agent:
            require_inside(path, real_root, "the agent's folder")
        files[path.relative_to(root).as_posix()] = path
        if len(files) > MAX_FILES:
            break
    require_small(files.values(), agent)
    return files


def require_inside(path: Path, real_root: Path, place: str) -> None:
    if not path.resolve().is_relative_to(real_root):
        raise SpecError(
            f"{path} is a link to {path.resolve()}, outside {place}, and is not "
            "stored. Put a copy in its place."
        )


def require_small(paths: Collection[Path], whole: Path) -> None:
    if len(paths) > MAX_FILES:
        raise TooLarge(f"{whole} is too large: it has over {MAX_FILES:,} files.")
    sizes = {path: path.stat().st_size for path in paths}
    if sum(sizes.values()) > MAX_BYTES:
        largest = max(sizes, key=sizes.__getitem__)
        raise TooLarge(
            f"{whole} is too large: {megabytes(sum(sizes.values()))}, where the limit is "
            f"{megabytes(MAX_BYTES)}. Its largest file is {largest} ({megabytes(sizes[largest])})."
        )


def _is_referee_database(path: Path) -> bool:
    if not path.with_name(f"{path.name}.lock").exists() or not path.is_file():
        return False
    if any(path.with_name(path.name + suffix).exists() for suffix in ("-wal", "-journal")):
        return True  # Do not open it: closing it would drop any locks that this process holds.
    with path.open("rb") as file:
        return file.read(6) == b"SQLite"


def refuse_unreadable(error: OSError) -> NoReturn:
    raise SpecError(f"Cannot read {error.filename}: {error.strerror}.") from error
