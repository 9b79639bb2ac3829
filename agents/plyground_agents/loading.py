"""Finds the agent in a user's Python file."""

import importlib.util
import inspect
import sys
from pathlib import Path

from plyground_agents.agent import Agent
from plyground_games import SpecError


def load_agent_class(path: Path) -> type[Agent]:
    """Runs the file, so whatever its code raises comes through."""
    path = path.absolute()
    name = _module_name(path)
    # Its neighbours can be imported both as `helper` and as `.helper`.
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location(
        name, path, submodule_search_locations=[str(path.parent)]
    )
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (SyntaxError, ValueError):
        from plyground_agents.spec.python_source import require_decodable, with_its_modules

        require_decodable(with_its_modules(path))  # Python's error may name neither file nor cure.
        raise

    classes = {cls for _, cls in inspect.getmembers(module, inspect.isclass)}
    theirs = {
        cls
        for cls in classes
        if issubclass(cls, Agent) and not cls.__module__.startswith("plyground_agents")
    }
    found = {cls for cls in theirs if cls.__module__ == name} or theirs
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


def _module_name(path: Path) -> str:
    """The file's own, by which multiprocessing's workers find it, unless a library has that."""
    if path.stem.isidentifier() and path.stem not in sys.modules:
        found = importlib.util.find_spec(path.stem)
        if found is None or found.origin == str(path):
            return path.stem
    return "plyground_user_agent"
