"""Finds the uncopied files that a program uses, by the names in its command and its code."""

import contextlib
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from plyground_agents.bundles.python_source import with_its_modules
from plyground_common.user_files import MAX_FILES, files_under, is_clutter

_SCANNED_BYTES = 8 * 2**20
_WORD = re.compile(rb"[\w./\x80-\xff-]{3,200}")
_LOG = re.compile(r"(.*[._-])?logs?([._-].*)?|.*\.(out|err|pid)", re.IGNORECASE)
_SYSTEM_FOLDERS = ("/bin/", "/usr/bin/", "/usr/local/bin/", sys.prefix, sys.base_prefix)


def files_used(words: Sequence[str], folder: Path, copied: Path | None) -> set[Path]:
    """Find the files of a command that runs in `folder`, except `copied`, the program itself."""
    found = {*_named_by_command(words, folder), *filter(None, [copied])}
    unread = list(found)
    while unread and len(found) < MAX_FILES:
        new = set(filter(_is_input, _named_in(unread.pop(), folder))) - found
        found |= new
        unread += new

    # A command that names no file is itself the program. Otherwise it may be an interpreter.
    program = find_program(words[0], folder)
    if program and not (found and program.startswith(_SYSTEM_FOLDERS)):
        found.add(Path(program).absolute())
    return {path for path in found if path.resolve() != copied}


def find_program(word: str, folder: Path) -> str | None:
    """Find the program that a command's first word names: by a path from `folder`, or on PATH."""
    return shutil.which(str(folder.absolute() / word) if names_a_path(word) else word)


def names_a_path(word: str) -> bool:
    return os.sep in word or "/" in word


def _named_by_command(words: Sequence[str], folder: Path) -> Iterator[Path]:
    for word in words[1:]:
        module = word.replace(".", "/")  # As in `python -m bots.mine`, or `java Bot`.
        names = [word, word.partition("=")[2], f"{module}.py", f"{module}.class"]
        yield from filter(_is_input, (folder / name for name in names))
        if _is_file(folder / module / "__main__.py"):
            yield from filter(_is_input, files_under(folder / module))


def _named_in(file: Path, folder: Path) -> Iterator[Path]:
    if file.suffix == ".py":
        yield from with_its_modules(file)
    if file.suffix == ".class":
        yield from file.parent.glob("*.class")
    with contextlib.suppress(OSError):
        names = _paths_in(file)
        for base in {folder, file.parent}:
            # A compiled program has thousands of such words. Few begin with a name in `base`.
            starts = {".", ".."} | {n for path in base.iterdir() for n in (path.name, path.stem)}
            for name in names:
                if name.partition("/")[0] in starts:
                    yield from (base / name, base / f"{name}{file.suffix}")


def _paths_in(file: Path) -> set[str]:
    """Find the words of a file that may be relative paths: those with a dot or a slash."""
    with file.open("rb") as stream:
        words = set(map(os.fsdecode, _WORD.findall(stream.read(_SCANNED_BYTES))))
    paths = {word.rstrip(".") for word in words if "." in word or "/" in word}
    return paths | {path.partition("/")[2] for path in paths}  # As after "$HERE/".


def _is_input(path: Path) -> bool:
    """Leave out empty files and logs, which the program writes and does not read."""
    if not _is_file(path) or _LOG.fullmatch(path.name) or is_clutter(path):
        return False
    return path.stat().st_size > 0


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  # Path.is_file raises for a long name.
