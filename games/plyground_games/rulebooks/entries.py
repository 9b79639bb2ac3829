"""Decides which file of a folder defines the game, without running any of them."""

import contextlib
import re
from pathlib import Path

from plyground_common.errors import SpecError
from plyground_common.user_files import MAX_BYTES, is_clutter

ENTRY = "game.py"

_GAME = re.compile(rb"(?m)^[ \t]*class \w+\([^):]*\b(Judged)?Game\b")
_AGENT = re.compile(
    rb"(?m)^[ \t]*(def choose\(self,\s*turn\b|class Agent\b|class \w+\([\w.]*\bAgent\))"
)
_AGENTS_NAMES = ("agent.py", "agent.toml", "agent/__init__.py")


def entry_of(folder: Path) -> Path:
    """Choose the file that defines the game, and refuse to guess between several."""
    found, usual = _game_files(folder), folder / ENTRY
    # The usual file may only import the game, or derive it from a class in another file.
    imports_one = any(re.search(_import_of(path), code_of(usual)) for path in found)
    if usual in found or imports_one or (usual.is_file() and not found):
        return usual
    if len(found) == 1:
        return found[0]
    if found:
        names = ", ".join(path.relative_to(folder).as_posix() for path in found)
        raise SpecError(
            f"{folder} holds several games ({names}). Name the file of the one to play."
        )
    raise SpecError(
        f"{folder} holds no game: it needs a {ENTRY} that defines a subclass of Game. "
        "If the rules are in a folder inside it, name that folder."
    )


def is_rules(path: Path) -> bool:
    """Whether a file or a folder defines a game, and is no agent that has a copy of the rules."""
    with contextlib.suppress(OSError, ValueError):
        if not path.is_dir():
            return _defines_game(path) and not defines_agent(path)
        has_agent = any((path / name).is_file() for name in _AGENTS_NAMES)
        return bool(_game_files(path)) and not (
            has_agent or any(map(defines_agent, _modules(path)))
        )
    return False


def defines_agent(path: Path) -> bool:
    return bool(_AGENT.search(code_of(path)))


def _game_files(folder: Path) -> list[Path]:
    return list(filter(_defines_game, _modules(folder)))


def _modules(folder: Path) -> list[Path]:
    """List a folder's Python files, and in a package those of its subpackages too."""
    modules = sorted(path for path in folder.glob("*.py") if not is_clutter(path))
    if folder / "__init__.py" in modules:
        for package in sorted(folder.glob("*/__init__.py")):
            modules += [] if package.parent.is_symlink() else _modules(package.parent)
    return modules


def _defines_game(path: Path) -> bool:
    code = code_of(path)
    return b"plyground" in code and bool(_GAME.search(code))  # A course may have its own `Game`.


def _import_of(path: Path) -> bytes:
    return rb"\b(from|import) [\w.]*\b%s\b" % re.escape(path.stem.encode(errors="replace"))


def code_of(path: Path) -> bytes:
    with contextlib.suppress(OSError):
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            return path.read_bytes().replace(b"\r", b"\n")
    return b""
