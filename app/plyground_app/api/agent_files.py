"""Saves agents that exist only in the caller's process as files, which a referee can launch."""

import base64
import contextlib
import inspect
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import ModuleType

import cloudpickle

from plyground_agents import Agent
from plyground_common.errors import SpecError
from plyground_common.wording import brief

AgentLike = str | os.PathLike[str] | type[Agent] | Agent
Agents = Iterable[AgentLike] | Mapping[str, AgentLike]

_AGENT_FILE = '''\
"""An agent that was defined in a notebook or a script, and saved by cloudpickle."""

import base64
import copy
import pickle
import sys

from plyground_agents import Agent

if sys.version_info[:2] != {python}:
    raise RuntimeError("This agent was saved by Python %d.%d, and needs that version." % {python})

saved = pickle.loads(base64.b64decode({pickled!r}))


class Saved(Agent):
    games = {games!r}

    def __new__(cls):
        return saved() if isinstance(saved, type) else copy.deepcopy(saved)

    def choose(self, turn):
        """Never called: `__new__` returns the saved agent."""
'''


def agent_texts(agents: Agents, folder: Path) -> list[str]:
    """Name each agent as the command line would, saving classes and instances in `folder`."""
    if isinstance(agents, Mapping):
        return [f"{name}={agent_text(agent, folder)}" for name, agent in agents.items()]
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise SpecError(f"Give agents as a list, like [Mine, 'random'], not {brief(repr(agents))}.")
    return [agent_text(agent, folder) for agent in agents]


def agent_text(agent: AgentLike, folder: Path) -> str:
    if isinstance(agent, str | os.PathLike):
        return os.fspath(agent)
    cls = agent if isinstance(agent, type) else type(agent)
    if not issubclass(cls, Agent):
        raise SpecError(
            f"{brief(repr(agent))} is not an agent. Give a subclass of plyground_agents.Agent, "
            "an instance of one, or a name as on the command line."
        )
    if inspect.isabstract(cls):
        raise SpecError(f"{cls.__name__} needs a method `choose(self, turn)`.")
    source = _AGENT_FILE.format(
        python=sys.version_info[:2],
        pickled=base64.b64encode(_pickled(agent, cls)),
        games=[cls.games] if isinstance(cls.games, str) else list(map(str, cls.games)),
    )
    # Each file has a folder of its own, since two agents' classes may have one name.
    path = Path(tempfile.mkdtemp(dir=folder), re.sub(r"\W", "_", cls.__name__) + ".py")
    path.write_text(source, encoding="utf-8")
    return str(path)


def _pickled(agent: object, cls: type[Agent]) -> bytes:
    with contextlib.ExitStack() as stack:
        for module in _own_modules(cls):
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(agent))
        except Exception as error:  # Pickling runs users' code, which may raise anything.
            raise SpecError(
                f"{cls.__name__} cannot be sent to its own process, because of something that it "
                f"uses: {error}. Make that in `start`, or put the agent in a file."
            ) from error


def _own_modules(cls: type[Agent]) -> Iterator[ModuleType]:
    """The user's modules, which the agent's process could not import, and so needs copies of."""
    own_folders = {Path.cwd(), Path(sys.path[0]).absolute()}
    if cls.__module__ in sys.modules:
        own_folders.add(_folder_of(sys.modules[cls.__module__]) or Path.cwd())
    for name, module in list(sys.modules.items()):
        package, folder = name.partition(".")[0], _folder_of(module)
        if folder is None or folder not in own_folders or name != module.__name__:
            continue
        is_library = package in sys.stdlib_module_names or package.startswith("plyground")
        if not is_library and not {"site-packages", "dist-packages"} & set(folder.parts):
            yield module


def _folder_of(module: ModuleType) -> Path | None:
    """The folder that holds a module's file, or a package's folder."""
    file = inspect.getattr_static(module, "__file__", None)  # A lazy module must stay unloaded.
    if not isinstance(file, str):
        return None
    path = Path(file)
    return path.parent.parent if path.name == "__init__.py" else path.parent
