"""Freezes an agent's files, so that later edits cannot change the version that plays."""

import hashlib
import io
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from plyground_common.wording import megabytes
from plyground_games import SpecError

MAX_BYTES = 50 * 2**20
MAX_FILES = 10_000

Files = dict[str, Path]  # Each key is a path within the snapshot.

CLUTTER = re.compile(r"\..*|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini")


class TooLarge(SpecError):
    """An agent has too many files or bytes for a snapshot."""


class Snapshot(NamedTuple):
    label: str  # A hash of the content.
    archive: bytes  # A zip file.


def is_clutter(path: Path) -> bool:
    """Whether a path was left by an editor, a tool or a referee, and is no part of an agent."""
    is_virtual_environment = (path / "pyvenv.cfg").exists()
    database = path.with_name(re.sub(r"(?<=.)(-wal|-shm|\.lock)$", "", path.name))
    is_results = database.name == "plyground.db" or _is_referee_database(database)
    return bool(CLUTTER.fullmatch(path.name)) or is_virtual_environment or is_results


def files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        folders[:] = [name for name in folders if not is_clutter(Path(parent, name))]
        for path in (Path(parent, name) for name in names):
            if path.is_file() and not is_clutter(path):
                yield path


def within_limits(paths: Iterable[Path], root: Path, agent: Path) -> Files:
    """Key the paths relative to `root`. Refuse links that leave it, and too much data."""
    files, sizes, real_root = {}, {}, root.resolve()
    for path in paths:
        if path != agent and not path.resolve().is_relative_to(real_root):
            raise SpecError(
                f"{path} is a link to {path.resolve()}, outside the agent's folder, and is not "
                "stored. Put a copy in its place."
            )
        files[path.relative_to(root).as_posix()] = path
        sizes[path] = path.stat().st_size
        if len(files) > MAX_FILES:
            raise TooLarge(f"{agent} is too large: it has over {MAX_FILES:,} files.")
    if sum(sizes.values()) > MAX_BYTES:
        largest = max(sizes, key=sizes.__getitem__)
        raise TooLarge(
            f"{agent} is too large: {megabytes(sum(sizes.values()))}, where the limit is "
            f"{megabytes(MAX_BYTES)}. Its largest file is {largest} ({megabytes(sizes[largest])})."
        )
    return files


def take_snapshot(files: Files, how_it_runs: bytes) -> Snapshot:
    digest = hashlib.sha256(how_it_runs)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, path in sorted(files.items()):
            member = zipfile.ZipInfo(name.encode(errors="replace").decode())
            try:
                content = path.read_bytes()
                member.external_attr = path.stat().st_mode << 16
            except OSError as error:
                _refuse(error)
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=1)
            digest.update(f"\0{member.filename}\0{len(content)}\0".encode())
            digest.update(content)
    return Snapshot(digest.hexdigest()[:10], packed.getvalue())


def _is_referee_database(path: Path) -> bool:
    if not path.with_name(f"{path.name}.lock").exists() or not path.is_file():
        return False
    if path.with_name(f"{path.name}-wal").exists():
        return True  # Do not open it: closing it would drop any locks that this process holds.
    with path.open("rb") as file:
        return file.read(6) == b"SQLite"


def _refuse(error: OSError) -> NoReturn:
    raise SpecError(f"Cannot read {error.filename}: {error.strerror}.") from error
