"""Lets an agent import the modules of a game's rules by the names that the rules use for them."""

import contextlib
import importlib
import importlib.util
import sys
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from plyground_common.errors import SpecError
from plyground_games.kept_rules import Rulebook, shared_hashes
from plyground_games.rulebooks.importing import package_of, top_level_names, top_name
from plyground_games.rulebooks.sources import MODULE_ENDINGS, normalized_source


def share(rulebook: Rulebook) -> None:
    shared_hashes[rulebook.name] = rulebook.hash
    sys.meta_path.insert(0, _Aliases(rulebook))


def shared_names(rulebook: Rulebook) -> set[str]:
    """Name what agents can import. An `agent` is the course's starter, and each has its own."""
    return top_level_names(rulebook) - {"agent"}


def shared_paths(rulebook: Rulebook) -> set[str]:
    names = shared_names(rulebook)
    modules = (path for path in rulebook.files if path.endswith(MODULE_ENDINGS))
    return {path for path in modules if top_name(path) in names}


def imported_copies(rulebook: Rulebook) -> set[str]:
    """Name the modules and packages of the rules that this process imported from elsewhere."""
    specs = [getattr(sys.modules.get(name), "__spec__", None) for name in shared_names(rulebook)]
    return {spec.name for spec in specs if spec and _is_copy(spec, rulebook)}


def _is_copy(spec: ModuleSpec, rulebook: Rulebook) -> bool:
    """Whether a top-level module or package is a copy of the rules' one, and not just a namesake.

    A module must have the same text. A package may be edited, but must have a module in common.
    """
    if folders := spec.submodule_search_locations:
        inside = [
            path.partition("/")[2] for path in rulebook.files if path.startswith(f"{spec.name}/")
        ]
        modules = [path for path in inside if path.endswith(".py") and path != "__init__.py"]
        return any(Path(folder, path).is_file() for folder in folders for path in modules or inside)
    with contextlib.suppress(SpecError):
        source = normalized_source(Path(str(spec.origin)))
        return source.encode() == rulebook.files.get(f"{spec.name}.py")
    return False


class _Aliases(Loader):
    """Answers an import with the very module that the game uses, so that classes are the same."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook
        self._prefix = f"{package_of(rulebook)}."
        self._names = shared_names(rulebook)

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        top, _dot, rest = name.partition(".")
        if top not in self._names:
            return None
        if rest:
            is_shared = sys.modules.get(top) is sys.modules.get(self._prefix + top)
            is_shared = is_shared and importlib.util.find_spec(self._prefix + name) is not None
        else:
            own = PathFinder.find_spec(name)
            is_shared = not own or _is_only_data(own) or _is_copy(own, self._rulebook)
        return ModuleSpec(name, self) if is_shared else None

    def exec_module(self, module: ModuleType) -> None:
        real_name = self._prefix + module.__name__
        importlib.import_module(real_name)
        # Importing a loaded submodule again would replace any function of its name in its package.
        for name, real in list(sys.modules.items()):
            if f"{name}.".startswith(f"{real_name}."):
                sys.modules[name.removeprefix(self._prefix)] = real


def _is_only_data(spec: ModuleSpec) -> bool:
    """Python takes any folder for a package, even one with no code."""
    folders = spec.submodule_search_locations or ()
    return not spec.origin and not any(any(Path(folder).rglob("*.py")) for folder in folders)
