"""Joins a tournament file and the options into one checked plan, before anything is started."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from plyground_agents.spec import AgentSpec, BuiltInSpec, RemoteSpec, parse_agent
from plyground_cli.options import CapacityOptions, TournamentOptions
from plyground_cli.tournament_file import read_tournament_file
from plyground_games import GAMES, load_game
from plyground_server.errors import Refusal
from plyground_server.identity import checked_name
from plyground_server.settings import Capacity, Settings, check_field

_KEYS = [*Settings.model_fields, "agents", "seed", *Capacity.model_fields]


@dataclass(frozen=True)
class Plan:
    settings: Settings
    agents: list[AgentSpec]
    seed: str | None
    capacity: Capacity


def gather(file: Path | None, *groups: TournamentOptions | CapacityOptions) -> dict[str, Any]:
    """The file's values, overridden by the options that were given."""
    values = read_tournament_file(file, _KEYS) if file else {}
    values["folder"] = file.parent if file else Path()
    for group in groups:
        given = {key: value for key, value in asdict(group).items() if value is not None}
        values |= given | ({"folder": Path()} if "agents" in given else {})
    return values


def settings_of(values: dict[str, Any]) -> Settings:
    if "game" not in values:
        raise Refusal(f"Name a game with --game. Choose from: {', '.join(GAMES)}.")
    return Settings.of(**{key: values.get(key) for key in Settings.model_fields})


def capacity_of(values: dict[str, Any]) -> Capacity:
    return Capacity.of(**{key: values.get(key) for key in Capacity.model_fields})


def plan_of(values: dict[str, Any]) -> Plan:
    settings = settings_of(values)
    agents = _named_apart([parse_agent(a, values["folder"]) for a in values.get("agents", [])])
    check_field(settings, [agent.name for agent in agents])
    game = load_game(settings.game)
    for agent in agents:
        if isinstance(agent, BuiltInSpec) and (reason := agent.agent.refusal(game)):
            raise Refusal(f"{agent.name} cannot play {game.name}: {reason}.")
    return Plan(settings, agents, values.get("seed"), capacity_of(values))


def _named_apart(agents: list[AgentSpec]) -> list[AgentSpec]:
    """Agents that were given no name, and would share one, become `random` and `random#2`."""
    agents = [replace(agent, name=checked_name(agent.name)) for agent in agents]
    taken = Counter(a.name for a in agents if isinstance(a, RemoteSpec) or a.was_named)
    for place, agent in enumerate(agents):
        if not isinstance(agent, RemoteSpec) and not agent.was_named:
            name, copies = agent.name, 1
            while taken[name]:
                name = checked_name(f"{agent.name}#{(copies := copies + 1)}")
            taken[name] += 1
            agents[place] = replace(agent, name=name)
    return agents
