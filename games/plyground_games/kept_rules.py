"""The user's kept copies of own games' rules, each under its game's name and its hash.

A copy is the sign that the user has named or trusted those rules. Nothing here runs one.
"""

import hashlib
import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from plyground_common.errors import SpecError

RULES_VARIABLE = "PLYGROUND_RULES"  # Names a folder that holds `rules_files`, for an agent.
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
        """Within the data folder."""
        return f"{_SUBFOLDER}/{self.name}/{self.hash}.py"


# Those that this process has run, by hash. A kept copy may vanish later.
loaded_rulebooks: dict[str, Rulebook] = {}


def hash_of(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:_HASH_LENGTH]


def keep(rulebook: Rulebook, *, is_current: bool) -> None:
    """The current copy, which a game's bare name means, is the one that was changed last."""
    if not GAME_NAME.fullmatch(rulebook.name):
        raise SpecError(f"{rulebook.name!r} cannot be the name of a game.")
    copy = data_folder() / rulebook.path
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=copy.parent, delete=False) as draft:
            draft.write(rulebook.source.encode())
        if not is_current:
            os.utime(draft.name, (0, 0))
        Path(draft.name).replace(copy)
    except OSError as error:
        raise SpecError(
            f"Cannot keep the rules of {rulebook.name} in {rules_folder()}: {error.strerror}. "
            "Set XDG_DATA_HOME to a folder that can be written."
        ) from None


def find_rulebook(spec: str) -> Rulebook | None:
    """The rules that a game's spec names by their hash, if this process or this user has them."""
    name, _, options = spec.partition(":")
    wanted = "".join(RULES_OPTION.findall(options))
    if wanted in loaded_rulebooks:
        return loaded_rulebooks[wanted]
    for copy in copies_of(name):
        if copy.stem == wanted and (found := read_copy(copy)).hash == wanted:
            return found
    return None


def copies_of(name: str) -> list[Path]:
    """The current one comes first."""
    folder = rules_folder()
    given = os.environ.get(RULES_VARIABLE)
    if given and Path(given, _SUBFOLDER, name).is_dir():
        folder = Path(given, _SUBFOLDER)
    found = folder.glob(f"{name}/*.py") if GAME_NAME.fullmatch(name) else []
    return sorted(found, key=lambda copy: copy.stat().st_mtime_ns, reverse=True)


def read_copy(copy: Path) -> Rulebook:
    """A copy is always UTF-8, whatever its first line says of the file that it came from."""
    return Rulebook(copy.parent.name, copy.read_text(encoding="utf-8", errors="replace"))


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")


def rules_folder() -> Path:
    return data_folder() / _SUBFOLDER
