"""Gathers the user's files that make up a game's rules, without running any of them.

They are the game's file, the modules that it imports, the rest of their packages, and the data that
this code names. Whatever else lies beside them is left out, unless the user named the folder.
"""

import os
import re
from collections.abc import Collection, Iterator
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import NamedTuple

from plyground_common.text_files import read_bytes, read_source
from plyground_common.user_files import is_clutter, require_inside, require_small
from plyground_games.kept_rules import Rulebook, listing
from plyground_games.rulebooks.data_files import named_data
from plyground_games.rulebooks.entries import defines_agent
from plyground_games.rulebooks.folders import other_files
from plyground_games.rulebooks.libraries import is_installed, is_standard, location_of
from plyground_games.rulebooks.syntax import imports_in, nodes_of, uses_own_path

MODULE_ENDINGS = ("/__init__.py", *EXTENSION_SUFFIXES, ".py")  # In Python's order of preference.


class Source(NamedTuple):
    path: Path
    root: Path  # The folder in which imports of it begin.

    @property
    def name(self) -> str:
        return self.path.relative_to(self.root).as_posix()


class Sources:
    """The files of the game that `entry` defines. `own` names installed modules that count too."""

    def __init__(self, entry: Path, own: Collection[str] = ()) -> None:
        path = Path(os.path.abspath(entry))  # noqa: PTH100  # `resolve` would follow links.
        self.entry = Source(path, _folder_above_packages(path))
        self._own = {*own, self.entry.name.partition("/")[0]}
        self._nodes_of = cache(nodes_of)
        self._packages: set[Source] = set()
        self.files = {self.entry.name: self.entry}

        self._follow_imports([self.entry])
        has_data = uses_own_path(self._nodes_of(path)) and set(self._data_of(self.entry)) - {path}
        self.is_lone = len(self.files) == 1 and not has_data
        package = Path(self.entry.name).parent.parts
        self._follow_imports(list(self._add_module(package, self.entry.root)))
        # The imports of these are not followed, since a package's tests may import a solution.
        for folder, root in sorted(self._packages):
            for module in _modules_in(folder):
                self._add(Source(module, root))
        for source in [source for source in self.files.values() if source.path.suffix == ".py"]:
            for data in self._data_of(source):
                self._add(Source(data, source.root))

    def add_folder(self, folder: Path) -> None:
        """Take the rest of the folder that holds the game's file."""
        used = {source.path for source in self.files.values()}
        for path in other_files(Path(os.path.abspath(folder)), used, self.entry.path):  # noqa: PTH100
            self._add(Source(path, self.entry.root))

    def require_storable(self, named: Path) -> None:
        """Refuse too much data, and a link that leads out unless the user has `named` it."""
        for source in self.files.values():
            if source is not self.entry or named.is_dir():
                require_inside(source.path, source.root.resolve(), "the folder of the rules")
        require_small([source.path for source in self.files.values()], named)

    def rulebook(self) -> Rulebook:
        """Read the files. The rulebook has no name until it is run."""
        files = {name: _content_of(source.path) for name, source in self.files.items()}
        importable = re.sub(r"[^\w/]", "_", self.entry.name.rpartition(".")[0]) + ".py"
        files[importable] = files.pop(self.entry.name)
        return Rulebook("", listing(importable, files), files)

    def _follow_imports(self, unread: list[Source]) -> None:
        while unread:
            source = unread.pop()
            package = Path(source.name).parent.parts
            for level, name in imports_in(self._nodes_of(source.path)):
                parts = tuple(filter(None, name.split(".")))
                if 0 < level <= len(package) + 1:
                    above = package[: len(package) + 1 - level]
                    unread += self._add_module(above + parts, source.root)
                elif not level and (home := self._home_of(parts[0], source.root)):
                    unread += self._add_module(parts, home)

    def _home_of(self, name: str, root: Path) -> Path | None:
        """Find the folder from which the rules import a top-level module. None for a library."""
        if is_standard(name):
            return None
        location = location_of(name)
        library = (
            location if location and name not in self._own and is_installed(location) else None
        )
        for folder in (root, self.entry.root, self.entry.path.parent):
            if library and library.parent == folder:
                return None
            if _module_file(folder / name) or (not library and _has_code(folder / name)):
                return folder
        return location.parent if location and not library else None

    def _add_module(self, parts: tuple[str, ...], root: Path) -> Iterator[Source]:
        """Add a module and each package on the way to it. Yield the Python files that are new."""
        path = root
        for part in parts:
            path /= part
            file = _module_file(path)
            if file and self._add(Source(file, root)) and file.suffix == ".py":
                yield Source(file, root)
            if not path.is_dir() or (file and file.parent != path):
                return
            self._packages.add(Source(path, root))

    def _add(self, source: Source) -> bool:
        """Return False if the file was added before."""
        return self.files.setdefault(source.name, source) is source

    def _data_of(self, source: Source) -> Iterator[Path]:
        """Look in the module's folder and those above it, but never above the game's own folder."""
        folders = [folder for folder in source.path.parents if source.root in folder.parents]
        if not folders or source.root == self.entry.path.parent:
            folders.append(source.root)
        return named_data(self._nodes_of(source.path), folders)


def normalized_source(path: Path) -> str:
    """End the source with one line feed, so that trailing blank lines do not change its hash."""
    return read_source(path).rstrip() + "\n"


def _content_of(path: Path) -> bytes:
    return normalized_source(path).encode() if path.suffix.lower() == ".py" else read_bytes(path)


def _folder_above_packages(file: Path) -> Path:
    folder = file.parent
    while (folder / "__init__.py").is_file() and folder.name.isidentifier():
        folder = folder.parent
    return folder


def _module_file(stem: Path) -> Path | None:
    files = (f"{stem}{ending}" for ending in MODULE_ENDINGS)
    return next(map(Path, filter(os.path.isfile, files)), None)


def _has_code(folder: Path) -> bool:
    return any(folder.glob("*.py")) or any(folder.glob("*/*.py"))


def _modules_in(package: Path) -> Iterator[Path]:
    """Yield the modules of a package and its subpackages, except any that is an agent."""
    for path in sorted(package.iterdir()):
        file = path / "__init__.py" if path.is_dir() else path
        is_module = file.is_file() and file.as_posix().endswith(MODULE_ENDINGS)
        if is_module and not is_clutter(path) and not defines_agent(file):
            yield from _modules_in(path) if path.is_dir() else [file]
