"""Finds the agent in a user's Python file."""

import importlib.util
import inspect
import sys
from pathlib import Path

from plyground_agents.agent import Agent
from plyground_games import SpecError

# Not the file's own name, which may be that of a library, as in `random.py`.
_MODULE = "plyground_user_agent"


def load_agent_class(path: Path) -> type[Agent]:
    """Runs the file, so whatever its code raises comes through."""
    spec = importlib.util.spec_from_file_location(_MODULE, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[_MODULE] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)

    defined = {
        cls
        for _, cls in inspect.getmembers(module, inspect.isclass)
        if issubclass(cls, Agent) and cls.__module__ == _MODULE
    }
    agents = defined - {base for cls in defined for base in cls.__mro__[1:]}
    if not agents:
        raise SpecError(f"{path.name} defines no agent. Write `class Mine(Agent):` in it.")
    if len(agents) > 1:
        names = ", ".join(sorted(cls.__name__ for cls in agents))
        raise SpecError(f"{path.name} defines several agents ({names}). Keep one to a file.")
    (agent,) = agents
    if inspect.isabstract(agent):
        raise SpecError(f"{agent.__name__} in {path.name} needs a method `choose(self, turn)`.")
    return agent
