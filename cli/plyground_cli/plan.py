"""Joins a tournament file and the options into one checked plan, before anything is started."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from plyground_agents.spec import AgentSpec, StoredSpec, parse_agent
from plyground_cli.game_files import open_game
from plyground_cli.opening_files import read_openings
from plyground_cli.options import CapacityOptions, LimitOptions, TournamentOptions
from plyground_cli.tournament_file import read_tournament_file
from plyground_games import GAMES, load_game
from plyground_server.errors import Refusal
from plyground_server.identity import checked_name
from plyground_server.schedule.fixtures import count_pairings
from plyground_server.settings import Capacity, Settings, check_field, check_openings

S = TypeVar("S", bound=AgentSpec)

_WITH_PATHS = ("game", "agents", "references", "openings")
_SETTINGS = [key for key in Settings.model_fields if key != "test"]  # That is for `compare`.
_KEYS = [*_SETTINGS, "agents", "references", "seed", *Capacity.model_fields]


@dataclass(frozen=True)
class Plan:
    settings: Settings
    agents: list[AgentSpec]
    references: list[AgentSpec]  # If there are any, the agents play only these.
    seed: str | None  # None for a secret one.
    capacity: Capacity

    @property
    def everyone(self) -> list[AgentSpec]:
        return [*self.agents, *self.references]

    @property
    def matches(self) -> int:
        return (
            2
            * self.settings.rounds
            * count_pairings(len(self.agents), len(self.references) or None)
        )


def gather(
    file: Path | None, *groups: TournamentOptions | LimitOptions | CapacityOptions
) -> dict[str, Any]:
    """The file's values, overridden by the options that were given."""
    values = read_tournament_file(file, _KEYS) if file else {}
    folders = dict.fromkeys(_WITH_PATHS, file.parent if file else Path())
    for group in groups:
        given = {key: value for key, value in asdict(group).items() if value is not None}
        values |= given
        folders |= dict.fromkeys(given, Path())
    if isinstance(values.get("game"), str):
        values["game"] = open_game(values["game"], folders["game"]).spec
    values["folders"] = folders
    return values


def settings_of(values: dict[str, Any]) -> Settings:
    if "game" not in values:
        raise Refusal(f"Name a game with --game. Choose from: {', '.join(GAMES)}.")
    given = {key: values.get(key) for key in Settings.model_fields}
    if isinstance(file := given["openings"], str):
        rounds = Settings.of(**given | {"openings": None}).rounds
        path = values["folders"]["openings"] / file
        given["openings"] = read_openings(path, load_game(values["game"]), rounds)
    check_openings(settings := Settings.of(**given))
    return settings


def capacity_of(values: dict[str, Any]) -> Capacity:
    return Capacity.of(**{key: values.get(key) for key in Capacity.model_fields})


def plan_of(values: dict[str, Any]) -> Plan:
    settings, capacity = settings_of(values), capacity_of(values)
    capacity.check_for(settings)
    references, agents = (
        [parse_agent(text, values["folders"][key]) for text in values.get(key, [])]
        for key in ("references", "agents")
    )
    if references:
        _refuse_namesakes(agents)
    # References are named first, so that no agent can change their names, and so their seeds.
    named = named_apart([*references, *agents])
    references, agents = named[: len(references)], named[len(references) :]
    check_field(settings, list(map(_entry, agents)), list(map(_entry, references)))
    game = load_game(settings.game)
    for agent in named:
        if reason := agent.refusal(game):
            raise Refusal(f"{agent.name} cannot play {game.label}: {reason}.")
    return Plan(settings, agents, references, values.get("seed"), capacity)


def named_apart(agents: Sequence[S]) -> list[S]:
    """Agents that were given no name, and would share one, become `random` and `random#2`."""
    named = [replace(agent, name=checked_name(agent.name)) for agent in agents]
    taken = {agent.name for agent in named if agent.was_named}
    for place, agent in enumerate(named):
        if not agent.was_named and not isinstance(agent, StoredSpec):
            name, copies = agent.name, 1
            while name in taken:
                name = f"{agent.name}#{(copies := copies + 1)}"
            taken.add(name)
            named[place] = replace(agent, name=name)
    return named


def _refuse_namesakes(agents: Sequence[AgentSpec]) -> None:
    """Numbering them by their place would let one student change another's seeds."""
    by_name: dict[str, AgentSpec] = {}
    for agent in agents:
        if by_name.setdefault(_entry(agent), agent) != agent:
            raise Refusal(
                f"Two agents are called {agent.name!r}. In a gauntlet each needs a name of its "
                "own: enter their folders, or write NAME=FILE."
            )


def _entry(agent: AgentSpec) -> str:
    """An agent's earlier versions may play beside it, under its name."""
    if isinstance(agent, StoredSpec) and not agent.was_named:
        return f"{agent.name}@{agent.label}"
    return agent.name
