"""Gathers the user's files that make up a game's rules, without running any of them.

They are the game's file, the modules that it imports, the rest of their packages, and the data that
this code names. Whatever else lies beside them, such as a model solution, is left out.
"""

import ast
import contextlib
import os
import re
import warnings
from collections.abc import Iterator
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from plyground_common.text_files import read_bytes, read_source
from plyground_common.user_files import Files, is_clutter, require_inside
from plyground_games.kept_rules import Rulebook, listing
from plyground_games.rulebooks.data_files import called_name, named_data
from plyground_games.rulebooks.entries import defines_agent
from plyground_games.rulebooks.libraries import is_installed, is_standard, location_of

MODULE_ENDINGS = ("/__init__.py", *EXTENSION_SUFFIXES, ".py")  # In Python's order of preference.


class Sources:
    """The files of the game that `entry` defines. `own` names installed modules that count too."""

    def __init__(self, entry: Path, own: frozenset[str] = frozenset()) -> None:
        self._entry = Path(os.path.abspath(entry))  # noqa: PTH100  # `resolve` would follow links.
        self._own = own
        self.root = self._entry.parent  # The folder in which imports begin.
        while (self.root / "__init__.py").is_file() and self.root.name.isidentifier():
            self.root = self.root.parent
        importable = self._entry.with_name(re.sub(r"\W", "_", self._entry.stem) + ".py")
        self._entry_key = importable.relative_to(self.root).as_posix()
        self.files: Files = {self._entry_key: self._entry}
        self._unread = [(self._entry, self.root)]

        self._read_all()
        # The game's own package does not count unless the file uses it.
        self.is_lone = len(self.files) == 1
        self._add_module(self._entry.relative_to(self.root).parent.parts, self.root)
        self._read_all()

    def rulebook(self) -> Rulebook:
        """Read the files. The rulebook has no name until it is run."""
        files = {
            key: normalized_source(path).encode() if key.endswith(".py") else read_bytes(path)
            for key, path in self.files.items()
        }
        return Rulebook("", listing(self._entry_key, files), files)

    def _read_all(self) -> None:
        while self._unread:
            path, root = self._unread.pop()
            nodes, package = _syntax_nodes(path), path.relative_to(root).parent.parts
            for level, name in _imports(nodes):
                parts = tuple(filter(None, name.split(".")))
                if 0 < level <= len(package) + 1:
                    self._add_module(package[: len(package) + 1 - level] + parts, root)
                elif not level and parts and (home := self._home_of(parts[0], root)):
                    self._add_module(parts, home)
            if len(self.files) > 1 or _knows_its_folder(nodes):
                # The folder above a package is no part of it, unless the game's file is there.
                above = [folder for folder in path.parents if root in folder.parents]
                is_at_top = not above or root == self._entry.parent
                for data in named_data(nodes, [*above, root] if is_at_top else above):
                    self._add_file(data, root)

    def _home_of(self, name: str, root: Path) -> Path | None:
        """Find the folder from which the rules import a top-level module. None for a library."""
        if is_standard(name):
            return None
        location = location_of(name)
        is_library = location and is_installed(location) and name not in self._own
        for folder in (root, self.root, self._entry.parent):
            is_beside = _module_file(folder / name) or (not is_library and _has_code(folder / name))
            if is_beside and not (is_library and location and location.parent == folder):
                return folder
        return location.parent if location and not is_library else None

    def _add_module(self, parts: tuple[str, ...], root: Path) -> None:
        """Add a module, and each package on the way to it."""
        path = root
        for part in parts:
            path /= part
            file = _module_file(path)
            if file and not (self._add_file(file, root) and file.parent == path):
                continue
            if os.path.isdir(path):  # noqa: PTH112  # Path's raises for a long name.
                self._add_rest_of_package(path, root)

    def _add_rest_of_package(self, package: Path, root: Path) -> None:
        for path in sorted(package.iterdir()):
            file = path / "__init__.py" if path.is_dir() else path
            is_module = file.is_file() and file.name.endswith((".py", *EXTENSION_SUFFIXES))
            if not is_module or is_clutter(path) or defines_agent(file):
                continue
            if self._add_file(file, root) and path.is_dir():
                self._add_rest_of_package(path, root)

    def _add_file(self, path: Path, root: Path) -> bool:
        """Return False if the file was added before."""
        within = path.relative_to(root)
        if within.as_posix() in self.files:
            return False
        require_inside(path, root.resolve(), "the folder of the rules")
        self.files[within.as_posix()] = path
        if path.suffix == ".py":
            self._unread.append((path, root))
        return True


def normalized_source(path: Path) -> str:
    """End the source with one line feed, so that trailing blank lines do not change its hash."""
    return read_source(path).rstrip() + "\n"


def _module_file(stem: Path) -> Path | None:
    files = (f"{stem}{ending}" for ending in MODULE_ENDINGS)
    return next(map(Path, filter(os.path.isfile, files)), None)


def _has_code(folder: Path) -> bool:
    return any(folder.glob("*.py")) or any(folder.glob("*/*.py"))


def _syntax_nodes(path: Path) -> list[ast.AST]:
    """List a file's syntax nodes. A syntax error is left for the import to report."""
    with contextlib.suppress(SyntaxError, RecursionError), warnings.catch_warnings(action="ignore"):
        return list(ast.walk(ast.parse(read_source(path))))
    return []


def _imports(nodes: list[ast.AST]) -> Iterator[tuple[int, str]]:
    """Yield the number of leading dots and the name of each import, wherever it is made."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, f"{node.module or ''}.{alias.name}") for alias in node.names)
        elif isinstance(node, ast.Call) and called_name(node) in ("import_module", "__import__"):
            name = getattr(node.args[0], "value", None) if node.args else None
            if isinstance(name, str) and re.fullmatch(r"[\w.]+", name):
                yield len(name) - len(name.lstrip(".")), name


def _knows_its_folder(nodes: list[ast.AST]) -> bool:
    return any(isinstance(node, ast.Name) and node.id == "__file__" for node in nodes)
