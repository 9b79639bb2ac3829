"""Runs a user's Python file or package, and finds the agent class in it."""

import contextlib
import importlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from plyground_agents.agent import Agent
from plyground_games import SpecError

_ADAPTER_MODULE = "plyground_adapter"
_USER_MODULE = "plyground_user_agent"  # For a file that cannot have its own name.
_submission: Callable[[], ModuleType] | None = None  # Imports what this process's adapter wraps.


def load_agent_class(path: Path) -> type[Agent]:
    """Run the file and return its one agent class. Any error that its code raises propagates."""
    path = path.absolute()
    name = _module_name(path)
    # The modules beside the file can be imported both as `helper` and as `.helper`.
    sys.path.insert(0, str(path.parent))
    with _explaining_encodings(path):
        return _agent_class_in(_run(path, name, [str(path.parent)]), path)


def load_from_root(root: Path, entry: str, adapter: str = "") -> type[Agent]:
    """Load the agent of a snapshot. The paths of its entry and any adapter start at `root`."""
    global _submission
    root = root.absolute()
    path = root / entry
    if path.parent == root and not adapter:
        return load_agent_class(path)
    module_name = entry.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    sys.path.insert(0, str(root))
    with _explaining_encodings(path):
        if adapter:
            _submission = cache(partial(_import_entry, path, module_name))
            return _agent_class_in(_run(root / adapter, _ADAPTER_MODULE), root / adapter)
        # Like any other agent, one in a package finds the modules and data beside its entry.
        os.chdir(path.parent)
        if not path.with_name(f"{module_name.partition('.')[0]}.py").exists():
            sys.path.insert(1, str(path.parent))
        return _agent_class_in(importlib.import_module(module_name), path)


def import_submission() -> ModuleType:
    """Import the student's package or file, whatever its name is. Only an adapter may call it."""
    if not _submission:
        raise SpecError("import_submission() is for an adapter. Give this file as --adapter.")
    return _submission()


def own_subclasses(module: ModuleType, base: type[Any], library: str) -> set[type[Any]]:
    """Return the subclasses of `base` that a user's module offers, apart from `library`'s own."""
    classes = {cls for _, cls in inspect.getmembers(module, inspect.isclass)}
    users_classes = {
        cls for cls in classes if issubclass(cls, base) and not cls.__module__.startswith(library)
    }
    # A class that the file defines is preferred to one that it imports, and a subclass to its base.
    found = {cls for cls in users_classes if cls.__module__ == module.__name__} or users_classes
    return found - {parent for cls in found for parent in cls.__mro__[1:]}


def _import_entry(path: Path, name: str) -> ModuleType:
    """A file such as `random.py` or `bot.v2.py` cannot be imported by its name."""
    is_shadowed = name in sys.builtin_module_names or (
        name in sys.modules and getattr(sys.modules[name], "__file__", None) != str(path)
    )
    if path.stem == name and (is_shadowed or "." in name):
        return _run(path, _USER_MODULE)
    return importlib.import_module(name)


def _agent_class_in(module: ModuleType, path: Path) -> type[Agent]:
    agents: set[type[Agent]] = own_subclasses(module, Agent, library="plyground_agents")
    if not agents:
        _refuse_other_ecosystem(path)
        classes = {cls for _, cls in inspect.getmembers(module, inspect.isclass)}
        has_others = any(cls.__name__.endswith(("Agent", "Player")) for cls in classes - {Agent})
        raise SpecError(
            f"{path.name} has no agent class. Write `class Mine(Agent):` in it."
            + (" An agent with other methods needs the course's --adapter." if has_others else "")
        )
    if len(agents) > 1:
        names = ", ".join(sorted(cls.__name__ for cls in agents))
        raise SpecError(f"{path.name} has several agent classes ({names}). Keep one to a file.")
    (agent,) = agents
    if inspect.isabstract(agent):
        raise SpecError(f"{agent.__name__} in {path.name} needs a method `choose(self, turn)`.")
    return agent


def _refuse_other_ecosystem(path: Path) -> None:
    from plyground_agents.bundles.ecosystems import ecosystem_of

    if ecosystem := ecosystem_of(path):
        raise SpecError(
            f"{path.name} has no agent class, but looks like {ecosystem.description}. Put "
            f":adapter={ecosystem.name} after its path, or for a class or a ladder give "
            f"--adapter {ecosystem.name}."
        )


def _run(path: Path, name: str, submodule_folders: list[str] | None = None) -> ModuleType:
    spec = importlib.util.spec_from_file_location(
        name, path, submodule_search_locations=submodule_folders
    )
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


@contextlib.contextmanager
def _explaining_encodings(entry: Path) -> Iterator[None]:
    """Replace Python's error for a wrong encoding, which may name neither file nor remedy."""
    try:
        yield
    except (SyntaxError, ValueError):
        from plyground_agents.bundles.python_source import require_decodable, with_its_modules

        require_decodable(with_its_modules(entry))
        raise


def _module_name(path: Path) -> str:
    """Use the file's stem, which multiprocessing's workers import, unless a library has it."""
    if path.stem.isidentifier() and path.stem not in sys.modules:
        found = importlib.util.find_spec(path.stem)
        if found is None or found.origin == str(path):
            return path.stem
    return _USER_MODULE
