"""Stores copies of users' own games, each under the game's name and the hash of its source.

A copy exists only if the user has named or trusted those rules. This module never runs one.
"""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from plyground_common.errors import SpecError
from plyground_common.files import replacing

RULES_VARIABLE = "PLYGROUND_RULES"  # The folder in which an agent finds its `rules_files`.
GAME_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
RULES_OPTION = re.compile(r"(?:^|,)\s*rules\s*=\s*(\w*)\s*(?=,|$)")

_HASH_LENGTH = 12
_SUBFOLDER = "plyground/rules"


class Rulebook(NamedTuple):
    """One version of a game's rules, as text."""

    name: str
    source: str

    @property
    def hash(self) -> str:
        return hash_of(self.source)

    @property
    def path(self) -> str:
        """The copy's path within the data folder."""
        return f"{_SUBFOLDER}/{self.name}/{self.hash}.py"


# The rules that this process has run, by hash. They outlast a copy that is deleted.
loaded_rulebooks: dict[str, Rulebook] = {}


def hash_of(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:_HASH_LENGTH]


def keep(rulebook: Rulebook, *, is_current: bool) -> None:
    """Store a copy. A game's bare name means its current copy, the one modified last."""
    if not GAME_NAME.fullmatch(rulebook.name):
        raise SpecError(f"{rulebook.name!r} cannot be the name of a game.")
    copy = data_folder() / rulebook.path
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        with replacing(copy, is_private=True) as draft:
            draft.write_bytes(rulebook.source.encode())
            if not is_current:
                os.utime(draft, (0, 0))
    except OSError as error:
        raise SpecError(
            f"Cannot keep the rules of {rulebook.name} in {rules_folder()}: {error.strerror}. "
            "Set XDG_DATA_HOME to a folder that can be written."
        ) from None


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


def copies_of(name: str) -> list[Path]:
    """List a game's copies, with the current one first."""
    folder = rules_folder()
    given = os.environ.get(RULES_VARIABLE)
    if given and Path(given, _SUBFOLDER, name).is_dir():
        folder = Path(given, _SUBFOLDER)
    found = folder.glob(f"{name}/*.py") if GAME_NAME.fullmatch(name) else []
    return sorted(found, key=lambda copy: copy.stat().st_mtime_ns, reverse=True)


def read_copy(copy: Path) -> Rulebook:
    """Read a copy as UTF-8, ignoring any coding line from the original file."""
    return Rulebook(copy.parent.name, copy.read_text(encoding="utf-8", errors="replace"))


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")


def rules_folder() -> Path:
    return data_folder() / _SUBFOLDER
