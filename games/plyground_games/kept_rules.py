"""Stores copies of users' own games, each under the game's name and the hash of its source.

A copy exists only if the user has named or trusted those rules. This module never runs one.
"""

import contextlib
import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from plyground_common.errors import SpecError
from plyground_common.files import replacing
from plyground_common.wording import brief

RULES_VARIABLE = "PLYGROUND_RULES"  # The folder in which an agent finds its `rules_files`.
GAME_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
RULES_OPTION = re.compile(r"(?:^|,)\s*rules\s*=\s*(\w*)\s*(?=,|$)")

_HASH_LENGTH = 12
_SUBFOLDER = "plyground/rules"
_FILES = "_files"  # No game can have this name.
_LISTING = ".sha256"


class Rulebook(NamedTuple):
    """One version of a game's rules: the text of a lone file, or several files."""

    name: str
    source: str  # The lone file's text, or else a `listing` of the files.
    files: Mapping[str, bytes] = {}  # By their paths from the folder in which imports begin.

    @property
    def hash(self) -> str:
        return hash_of(self.source)

    @property
    def path(self) -> str:
        """The path of the source's copy, within the data folder."""
        return f"{_SUBFOLDER}/{self.name}/{self.hash}{_LISTING if self.files else '.py'}"

    @property
    def folder(self) -> str:
        """The path of the files' copies. It lacks the name, which only running them reveals."""
        return f"{_SUBFOLDER}/{_FILES}/{self.hash}"

    @property
    def entry(self) -> str:
        """Of several files, the one that defines the game."""
        return next(iter(_paths_in(self.source)), "")

    @property
    def is_intact(self) -> bool:
        """Whether the files are exactly those that the hash stands for."""
        if not self.files:
            return True
        return self.entry in self.files and self.source == listing(self.entry, self.files)

    def copies(self) -> dict[str, bytes]:
        """Return everything that a data folder must hold for these rules, by path."""
        files = {f"{self.folder}/{path}": content for path, content in self.files.items()}
        return files | {self.path: self.source.encode()}


# The rules that this process has run, by hash. They outlast a copy that is deleted.
loaded_rulebooks: dict[str, Rulebook] = {}
# By a game's name, the version whose modules this process's agent imports. It can play no other.
shared_hashes: dict[str, str] = {}


def hash_of(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:_HASH_LENGTH]


def listing(entry: str, files: Mapping[str, bytes]) -> str:
    """List each file's digest and path as `sha256sum` does, starting with the game's file."""
    paths = [entry, *sorted(files.keys() - {entry})]
    return "".join(f"{hashlib.sha256(files[path]).hexdigest()}  {path}\n" for path in paths)


def keep(rulebook: Rulebook, *, is_current: bool) -> None:
    """Store a copy. A game's bare name means its current copy, the one modified last."""
    if not GAME_NAME.fullmatch(rulebook.name):
        raise SpecError(f"{rulebook.name!r} cannot be the name of a game.")
    keep_files(rulebook)
    _write(data_folder() / rulebook.path, rulebook.source.encode(), is_current=is_current)


def keep_files(rulebook: Rulebook) -> Path:
    """Store the files that are missing or changed, and return their folder."""
    for path in rulebook.files:
        if not _is_plain(path):
            raise SpecError(f"{brief(path)!r} cannot be the name of a file of a game's rules.")
    if not rulebook.is_intact:
        raise SpecError(f"The stored rules of {rulebook.name} do not match their hash.")
    folder = data_folder() / rulebook.folder
    kept = _read_files(folder, rulebook.files)
    for path, content in rulebook.files.items():
        if kept.get(path) != content:
            _write(folder / path, content)
    return folder


def find_rulebook(spec: str) -> Rulebook | None:
    """Find the rules whose hash a spec names, in this process or among the user's copies."""
    name, _, options = spec.partition(":")
    wanted = "".join(RULES_OPTION.findall(options))
    if wanted in loaded_rulebooks:
        return loaded_rulebooks[wanted]
    for copy in copies_of(name):
        rulebook = read_copy(copy) if copy.stem == wanted else None
        if rulebook and rulebook.hash == wanted:
            return rulebook
    return None


def kept_names() -> set[str]:
    return {folder.name for folder in rules_folder().glob("*") if copies_of(folder.name)}


def kept_hashes() -> set[str]:
    return {copy.stem for name in kept_names() for copy in copies_of(name)}


def copies_of(name: str) -> list[Path]:
    """List a game's copies, with the current one first."""
    folder = rules_folder()
    given = os.environ.get(RULES_VARIABLE)
    if given and Path(given, _SUBFOLDER, name).is_dir():
        folder = Path(given, _SUBFOLDER)
    found = folder.glob(f"{name}/*") if GAME_NAME.fullmatch(name) else []
    copies = [path for path in found if path.suffix in (".py", _LISTING)]
    return sorted(copies, key=lambda copy: copy.stat().st_mtime_ns, reverse=True)


def read_copy(copy: Path) -> Rulebook | None:
    """Read a copy as UTF-8, ignoring any coding line. Return None if files are changed or lost."""
    rulebook = Rulebook(copy.parent.name, copy.read_text(encoding="utf-8", errors="replace"))
    if copy.suffix != _LISTING:
        return rulebook
    files = _read_files(files_beside(copy), _paths_in(rulebook.source))
    rulebook = rulebook._replace(files=files)
    return rulebook if files and rulebook.is_intact and rulebook.hash == copy.stem else None


def files_beside(copy: Path) -> Path:
    """Return the folder of the files that a copy lists."""
    return copy.parents[1] / _FILES / copy.stem


def name_in_rules(file: str) -> str:
    """Return a kept file's path within its rules, or only the name of any other file."""
    within = re.search(rf"/{_SUBFOLDER}/{_FILES}/\w+/(.+)", Path(file).as_posix())
    return within[1] if within else Path(file).name


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")


def rules_folder() -> Path:
    return data_folder() / _SUBFOLDER


def _paths_in(listed: str) -> list[str]:
    return [line.partition("  ")[2] for line in listed.splitlines()]


def _is_plain(path: str) -> bool:
    """Whether a path stays inside its folder on every system, and fits on a line of a listing."""
    has_dots = any(not part.strip(". ") for part in path.split("/"))
    return not (has_dots or re.search(r"[\\:\x00-\x1f\x85\u2028\u2029\ud800-\udfff]", path))


def _read_files(folder: Path, paths: Iterable[str]) -> dict[str, bytes]:
    files = {}
    for path in paths:
        with contextlib.suppress(OSError):
            files[path] = (folder / path).read_bytes()
    return files


def _write(copy: Path, content: bytes, *, is_current: bool = True) -> None:
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        with replacing(copy, is_private=True) as draft:
            draft.write_bytes(content)
            if not is_current:
                os.utime(draft, (0, 0))
    except OSError as error:
        raise SpecError(
            f"Cannot keep the rules in {rules_folder()}: {error.strerror}. "
            "Set XDG_DATA_HOME to a folder that can be written."
        ) from None
