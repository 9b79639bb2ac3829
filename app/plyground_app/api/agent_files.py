"""Saves agents that exist only in the caller's process as files, which a referee can launch."""

import base64
import inspect
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from plyground_agents import Agent
from plyground_agents.seating import checked_max_seats
from plyground_app.api.pickling import pickle_with_code
from plyground_app.inputs.game_files import open_game
from plyground_common.class_options import options_of_class
from plyground_common.errors import SpecError
from plyground_common.options import Option, join_items
from plyground_common.wording import brief
from plyground_games import Game
from plyground_games.kept_rules import loaded_rulebooks
from plyground_games.rulebooks.sharing import imported_copies

AgentLike = str | os.PathLike[str] | type[Agent] | Agent | partial[Agent]
Agents = Iterable[AgentLike] | Mapping[str, AgentLike]

_AGENT_FILE = '''\
"""An agent that was defined in a notebook or a script, and saved by cloudpickle."""

import base64
import copy
import linecache
import pickle
import sys

from plyground_agents import Agent

if sys.version_info[:2] != {python}:
    raise RuntimeError("This agent was saved by Python %d.%d, and needs that version." % {python})

for name, lines in {sources!a}.items():
    linecache.cache[name] = (0, None, lines, name)
PICKLED = {pickled!r}
saved = pickle.loads(base64.b64decode(PICKLED))


'''
_AS_IT_IS = '''\
class Saved(Agent):
    games = {games!r}
    max_seats = {max_seats:d}

    def __new__(cls):
        return saved() if isinstance(saved, type) else copy.deepcopy(saved)

    def choose(self, turn):
        """Never called: `__new__` returns the saved agent."""
'''
_WITH_OPTIONS = """\
class Saved(saved):
    games = {games!r}
    max_seats = {max_seats:d}

    # The referee reads this file without running it, and learns the options from these lines.
    def __init__({parameters}): ...
    def choose(self, turn): ...
    del __init__, choose
"""
_PLAIN_TYPES = (bool, int, float, str)


def agent_texts(agents: Agents, folder: Path, game: object = None) -> list[str]:
    """Name each agent as the command line would, saving classes and instances in `folder`."""
    if isinstance(agents, Mapping):
        return [_named(str(name), agent, folder, game) for name, agent in agents.items()]
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise SpecError(f"Give agents as a list, like [Mine, 'random'], not {brief(repr(agents))}.")
    return [agent_text(agent, folder, game) for agent in agents]


def _named(name: str, agent: AgentLike, folder: Path, game: object) -> str:
    if not re.search("[:=]", name):
        return f"{name}={agent_text(agent, folder, game)}"
    if isinstance(agent, str | os.PathLike | partial) or re.search(r"[/\\\0]", name):
        raise SpecError(f"Leave the : or = out of the name {brief(name)!r}.")
    # NAME=FILE cannot hold such a name, but a file's can.
    path = Path(agent_text(agent, folder, game))
    return str(path.rename(path.with_stem(brief(name))))


def agent_text(agent: AgentLike, folder: Path, game: object = None) -> str:
    if isinstance(agent, str | os.PathLike):
        return os.fspath(agent)
    if isinstance(agent, partial) and isinstance(agent.func, type):
        path = _saved(agent.func, folder, game, _WITH_OPTIONS)
        return f"{path}:{join_items(_option_texts(agent))}".removesuffix(":")
    return _saved(agent, folder, game, _AS_IT_IS)


def _option_texts(agent: partial[Agent]) -> dict[str, str]:
    """Write the keywords as options. Each must be text, or be read back as the value it is."""
    assert isinstance(agent.func, type)
    name, texts = agent.func.__name__, {key: str(each) for key, each in agent.keywords.items()}
    values = options_of_class(agent.func).read(name, texts)
    given = {key: each for key, each in agent.keywords.items() if not isinstance(each, str)}
    if agent.args or any(values[key] != each for key, each in given.items()):
        raise SpecError(
            f"Give partial({name}, …) only keywords with plain values, such as depth=4. For "
            f"anything else, enter an instance: {name}(…)."
        )
    return texts


def _parameters(cls: type[Agent]) -> str:
    """Write the parameters of `__init__`, with the types and defaults that are plain."""
    options = options_of_class(cls)
    parameters = [_parameter(name, option) for name, option in options.known.items()]
    return ", ".join(["self", *parameters, *(["**others"] if options.takes_others else [])])


def _parameter(name: str, option: Option) -> str:
    kind = f"{option.type.__name__} | None" if option.type in _PLAIN_TYPES else "object"
    return f"{name}: {kind} = {option.value if type(option.value) in _PLAIN_TYPES else None!a}"


def _saved(agent: Any, folder: Path, game: object, template: str) -> str:
    cls = agent if isinstance(agent, type) else type(agent)
    if not issubclass(cls, Agent):
        raise SpecError(
            f"{brief(repr(agent))} is not an agent. Give a subclass of plyground_agents.Agent, "
            "an instance of one, or a name as on the command line."
        )
    if inspect.isabstract(cls):
        raise SpecError(f"{cls.__name__} needs a method `choose(self, turn)`.")
    of_rules = _modules_of_rules(game)
    try:
        pickled, sources = pickle_with_code(agent, of_rules)
    except Exception as error:  # Pickling runs users' code, which may raise anything.
        raise SpecError(
            f"{cls.__name__} cannot be sent to its own process, because of something that it "
            f"uses: {error}. Make that in `start`, or put the agent in a file."
        ) from error
    source = (_AGENT_FILE + template).format(
        parameters=_parameters(cls) if template is _WITH_OPTIONS else "",
        python=sys.version_info[:2],
        pickled=base64.b64encode(pickled),
        sources=sources,
        max_seats=checked_max_seats(agent.max_seats),
        games=[cls.games] if isinstance(cls.games, str) else list(map(str, cls.games)),
    )
    # Each file has a folder of its own, since two agents' classes may have one name.
    path = Path(tempfile.mkdtemp(dir=folder), re.sub(r"\W", "_", cls.__name__) + ".py")
    path.write_text(source, encoding="utf-8")
    return str(path)


def _modules_of_rules(game: object) -> set[str]:
    """Name the caller's modules that an agent must take from the tournament's rules instead."""
    if isinstance(game, str | os.PathLike):
        game = open_game(os.fspath(game))
    rulebook = loaded_rulebooks.get(game.rules_hash) if isinstance(game, Game) else None
    return imported_copies(rulebook) if rulebook else set()
