"""Saves agents that exist only in the caller's process as files, which a referee can launch."""

import base64
import inspect
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from plyground_agents import Agent
from plyground_agents.seating import checked_max_seats
from plyground_app.api.pickling import pickle_with_code
from plyground_app.inputs.game_files import open_game
from plyground_common.errors import SpecError
from plyground_common.wording import brief
from plyground_games import Game
from plyground_games.kept_rules import loaded_rulebooks
from plyground_games.rulebooks.sharing import imported_copies

AgentLike = str | os.PathLike[str] | type[Agent] | Agent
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


class Saved(Agent):
    games = {games!r}
    max_seats = {max_seats:d}

    def __new__(cls):
        return saved() if isinstance(saved, type) else copy.deepcopy(saved)

    def choose(self, turn):
        """Never called: `__new__` returns the saved agent."""
'''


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
    if isinstance(agent, str | os.PathLike) or re.search(r"[/\\\0]", name):
        raise SpecError(f"Leave the : or = out of the name {brief(name)!r}.")
    # NAME=FILE cannot hold such a name, but a file's can.
    path = Path(agent_text(agent, folder, game))
    return str(path.rename(path.with_stem(brief(name))))


def agent_text(agent: AgentLike, folder: Path, game: object = None) -> str:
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
    of_rules = _modules_of_rules(game)
    try:
        pickled, sources = pickle_with_code(agent, of_rules)
    except Exception as error:  # Pickling runs users' code, which may raise anything.
        raise SpecError(
            f"{cls.__name__} cannot be sent to its own process, because of something that it "
            f"uses: {error}. Make that in `start`, or put the agent in a file."
        ) from error
    source = _AGENT_FILE.format(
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
