"""Runs a user's Python file, and finds the agent class in it."""

import importlib.util
import inspect
import sys
from pathlib import Path
from types import ModuleType

from plyground_agents.agent import Agent
from plyground_games import SpecError


def load_agent_class(path: Path) -> type[Agent]:
    """Run the file and return its one agent class. Any error that its code raises propagates."""
    module = _run(path.absolute())
    classes = {cls for _, cls in inspect.getmembers(module, inspect.isclass)}
    users_classes = {
        cls
        for cls in classes
        if issubclass(cls, Agent) and not cls.__module__.startswith("plyground_agents")
    }
    # A class that the file defines is preferred to one that it imports, and a subclass to its base.
    found = {cls for cls in users_classes if cls.__module__ == module.__name__} or users_classes
    agents = found - {base for cls in found for base in cls.__mro__[1:]}
    if not agents:
        raise SpecError(f"{path.name} has no agent class. Write `class Mine(Agent):` in it.")
    if len(agents) > 1:
        names = ", ".join(sorted(cls.__name__ for cls in agents))
        raise SpecError(f"{path.name} has several agent classes ({names}). Keep one to a file.")
    (agent,) = agents
    if inspect.isabstract(agent):
        raise SpecError(f"{agent.__name__} in {path.name} needs a method `choose(self, turn)`.")
    return agent


def _run(path: Path) -> ModuleType:
    name = _module_name(path)
    # The modules beside the file can be imported both as `helper` and as `.helper`.
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location(
        name, path, submodule_search_locations=[str(path.parent)]
    )
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (SyntaxError, ValueError):
        from plyground_agents.bundles.python_source import require_decodable, with_its_modules

        # For a wrong encoding, Python's own error may name neither the file nor the remedy.
        require_decodable(with_its_modules(path))
        raise
    return module


def _module_name(path: Path) -> str:
    """Use the file's stem, which multiprocessing's workers import, unless a library has it."""
    if path.stem.isidentifier() and path.stem not in sys.modules:
        found = importlib.util.find_spec(path.stem)
        if found is None or found.origin == str(path):
            return path.stem
    return "plyground_user_agent"
