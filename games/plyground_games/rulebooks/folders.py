"""Lists a folder of rules whole, and refuses one that seems to hold more than rules.

Agents can read every file of the rules, so a course's own repository must not pass for them.
"""

import re
from collections.abc import Collection
from pathlib import Path

from plyground_common.errors import SpecError
from plyground_common.user_files import files_under
from plyground_common.wording import brief
from plyground_games.rulebooks.entries import code_of, defines_agent

_BY_PRODUCTS = (".log", ".pyc", "~")  # Running or editing the rules must not change their hash.
_PRIVATE_PATH = re.compile(
    r"solution|submission|student|roster|worksheet|feedback|answer|(?<![a-z])(marks|grade)"
    r"|agent\.toml$|\.(zip|tar|tar\.gz|tgz|db|xlsx)$",
    re.IGNORECASE,
)
_PRIVATE_TEXT = {
    ".py": re.compile(rb"(?m)^class \w*(Agent|Player|Bot)\b"),
    ".toml": re.compile(rb"(?m)^(seed|submissions|references) *="),
}


def other_files(folder: Path, used: Collection[Path], entry: Path) -> list[Path]:
    """List the files of a folder that are not among those which the rules' code has `used`."""
    files = (path for path in files_under(folder) if not path.name.endswith(_BY_PRODUCTS))
    others = sorted(path for path in files if path not in used)
    if private := [path for path in others if _seems_private(path, folder)]:
        names = brief(", ".join(path.relative_to(folder).as_posix() for path in private), 300)
        raise SpecError(
            f"Agents can read all of {folder}, and it seems to hold more than rules: {names}. "
            f"Move those out, or name {entry} as the game, which takes only the files that it "
            "uses. If agents need one of them, import it there, or write its name in a string."
        )
    return others


def _seems_private(path: Path, folder: Path) -> bool:
    if _PRIVATE_PATH.search(path.relative_to(folder).as_posix()):
        return True
    pattern = _PRIVATE_TEXT.get(path.suffix)
    return bool(pattern and (pattern.search(code_of(path)) or defines_agent(path)))
