"""Imports one version of a game's rules, in a package that is named after its hash.

So two versions can run in one process, and neither hides a module of anyone else's. The rules get
their own `__import__`, which turns `referee.game` into `plyground_rules_HASH.referee.game`.
"""

import builtins
import importlib
import importlib.util
import logging
import os
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from plyground_games.kept_rules import Rulebook
from plyground_games.rulebooks.libraries import is_installed, is_standard, location_of
from plyground_games.rulebooks.sources import MODULE_ENDINGS

log = logging.getLogger(__name__)


def package_of(rulebook: Rulebook) -> str:
    return f"plyground_rules_{rulebook.hash}"


def top_level_names(rulebook: Rulebook) -> set[str]:
    """Return the names by which the rules' modules and packages are imported."""
    modules = [path for path in rulebook.files if path.endswith(MODULE_ENDINGS)]
    return {name for name in map(top_name, modules) if not is_standard(name)}


def top_name(path: str) -> str:
    """Return the first name in an import of the module that has this path."""
    return path.split("/")[0].split(".")[0]


def import_rules(rulebook: Rulebook, place: Path, *, is_strict: bool) -> ModuleType:
    """Return the module that defines the game. `place` is its lone file, or the kept folder.

    If the rules import code that their hash does not cover, that fails if `is_strict`.
    """
    package = package_of(rulebook)
    within = rulebook.entry.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    name = f"{package}.{within}" if rulebook.files else package
    if name in sys.modules:
        return sys.modules[name]
    importer, search_path = _Importer(rulebook, place, is_strict), sys.path.copy()
    sys.meta_path.insert(0, importer)
    try:
        return importlib.import_module(name)
    except BaseException:
        sys.meta_path.remove(importer)
        for loaded in [loaded for loaded in sys.modules if loaded.startswith(package)]:
            del sys.modules[loaded]
        raise
    finally:
        if rulebook.files:  # Rules that put their own folder on the path would hide other modules.
            sys.path[:] = search_path


class _Importer:
    """Finds the modules of one rulebook, and serves the imports that they make."""

    def __init__(self, rulebook: Rulebook, place: Path, is_strict: bool) -> None:
        self._rulebook, self._place, self._is_strict = rulebook, place, is_strict
        self._package = package_of(rulebook)
        self._own = top_level_names(rulebook)
        self._allowed = {self._package}
        self._builtins = vars(builtins) | {"__import__": self._import, "open": self._open}
        self._importlib = ModuleType("importlib")  # Its `import_module` skips `__import__`.
        vars(self._importlib).update(
            __getattr__=lambda name: getattr(importlib, name), import_module=self._import_module
        )

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        package, *parts = name.split(".")
        if package != self._package:
            return None
        files, stem = self._rulebook.files, "/".join(parts)
        if not files:
            return self._source_spec(name, self._place, self._rulebook.source)
        for path in (stem + ending for ending in MODULE_ENDINGS):
            if path in files and path.endswith(".py"):
                return self._source_spec(name, self._place / path, files[path].decode())
            if path in files:
                return importlib.util.spec_from_file_location(name, self._place / path)
        if parts and not any(path.startswith(f"{stem}/") for path in files):
            return None
        spec = ModuleSpec(name, None)
        spec.submodule_search_locations = [str(self._place / stem)]
        return spec

    def _source_spec(self, name: str, path: Path, source: str) -> ModuleSpec | None:
        loader = _Loader(name, path, source, self._builtins)
        return importlib.util.spec_from_file_location(name, path, loader=loader)

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        real_name = name if level else self._real_name(name)
        module = builtins.__import__(real_name, globals, locals, fromlist, level)
        if real_name != name and not fromlist:  # `import a.b` binds `a`.
            return sys.modules[f"{self._package}.{name.partition('.')[0]}"]
        return self._importlib if module is importlib else module

    def _open(self, file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        """Read the kept copy of a file that is named from the current folder, which varies."""
        if isinstance(file, str | Path) and set(mode) <= set("rbt"):
            name = Path(os.path.normpath(file)).as_posix()
            file = self._place / name if name in self._rulebook.files else file
        return builtins.open(file, mode, *args, **options)  # noqa: PTH123

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        return importlib.import_module(self._real_name(importlib.util.resolve_name(name, package)))

    def _real_name(self, name: str) -> str:
        top = name.partition(".")[0]
        if top in self._own:
            return f"{self._package}.{name}"
        if top not in self._allowed:
            self._check_is_library(top)
            self._allowed.add(top)
        return name

    def _check_is_library(self, name: str) -> None:
        location = None if is_standard(name) else location_of(name)
        if not location or is_installed(location):
            return
        problem = f"The rules import {location.name}, which their hash does not cover."
        if self._is_strict:
            remedy = f"Put it beside the game's file, and write `import {name}` there."
            raise ImportError(f"{problem} {remedy}", name=name)
        log.warning("%s Name the game's file again before you play more matches.", problem)


class _Loader(SourceFileLoader):
    """Runs the text that was hashed, whatever has since become of its file."""

    def __init__(self, name: str, path: Path, source: str, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, str(path))
        self._source, self._builtins = source, own_builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        exec(compile(self._source, self.path, "exec", dont_inherit=True), vars(module))
