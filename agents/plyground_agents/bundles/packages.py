"""Decides which folder is an agent's root: the one that is stored, and is on the import path."""

import site
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from plyground_agents.bundles.python_source import imports
from plyground_common.user_files import Files, files_under, within_limits

INIT = "__init__.py"


class Layout(NamedTuple):
    """Where an agent's files are, and where they go in its snapshot."""

    entry: Path
    folder: Path  # It holds all of the agent's files.
    package: str = ""  # If the folder is itself a package, the name under which it is stored.

    def files(self) -> Files:
        files = within_limits(files_under(self.folder), self.folder, self.folder)
        return {Path(self.package, name).as_posix(): path for name, path in files.items()}


def layout_of(entry: Path, top: Path, name: str) -> Layout:
    """Take in each package around the entry, up to `top`, whose name as a package is `name`."""
    folder = entry.parent
    if entry.suffix.lower() != ".py":
        return Layout(entry, folder)
    while folder != top and _is_package(folder, folder.name):
        folder = folder.parent
    return Layout(entry, folder, name if folder == top and _is_package(top, name) else "")


def own_name(folder: Path) -> str:
    """Return the name by which a package imports its own modules. Empty if it is unclear."""
    names = _names_for_itself(folder) if (folder / INIT).is_file() else set()
    names -= {path.stem for path in folder.iterdir()}
    return names.pop() if len(names) == 1 else ""


def is_library(name: str) -> bool:
    """Whether a top-level module is Python's, ours, or an installed package's."""
    if name in sys.stdlib_module_names or name.partition("_")[0] == "plyground":
        return True
    return bool(PathFinder.find_spec(name, [*site.getsitepackages(), site.getusersitepackages()]))


def _is_package(folder: Path, name: str) -> bool:
    if not name.isidentifier() or is_library(name):
        return False
    # If the folder has a module of its own name, `import name` may mean that module.
    has_namesake = (folder / name).exists() or (folder / f"{name}.py").exists()
    return ((folder / INIT).is_file() and not has_namesake) or name in _names_for_itself(folder)


def _names_for_itself(folder: Path) -> set[str]:
    """Each NAME for which a file in the folder imports NAME.MODULE, and MODULE is beside it."""
    members = {path.stem for path in folder.iterdir()}
    imported = (module.split(".") for path in folder.glob("*.py") for module in imports(path))
    names = {first for first, *rest in imported if members.intersection(rest[:1])}
    return {name for name in names if not is_library(name)}
