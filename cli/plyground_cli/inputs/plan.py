"""Joins a tournament file and the options into one checked plan, before anything is started."""

import contextlib
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from plyground_agents.spec.folders import ENTRY
from plyground_agents.spec.kinds import AgentSpec, ImageSpec, StoredSpec
from plyground_agents.spec.parsing import parse_agent
from plyground_cli.inputs.game_files import open_game
from plyground_cli.inputs.opening_files import read_openings
from plyground_cli.inputs.tournament_file import read_tournament_file
from plyground_cli.marking.intake import Student, take_in
from plyground_cli.marking.luck import default_rounds
from plyground_cli.marking.sheet import read_weights
from plyground_cli.output import say
from plyground_cli.refereeing.confinement import Confinement
from plyground_games import Game, load_game
from plyground_games.catalogue import GAMES
from plyground_games.wording import brief
from plyground_server.errors import Refusal
from plyground_server.identity import checked_name
from plyground_server.schedule.fixtures import count_pairings
from plyground_server.settings import Capacity, Settings, check_field, check_openings

S = TypeVar("S", bound=AgentSpec)

_KEYS = [*Settings.model_fields, "agents", "references", "seed", *Capacity.model_fields]
_KEYS.remove("test")  # That is for `compare`.


@dataclass(frozen=True)
class Plan:
    settings: Settings
    agents: list[AgentSpec]
    references: list[AgentSpec]  # If there are any, the agents play only these.
    seed: str | None  # None for a secret one.
    capacity: Capacity
    confinement: Confinement
    students: list[Student]  # Of a class. The agents end with theirs.
    weights: dict[str, float]
    has_default_rounds: bool = False  # Of a class with references, whose default is worked out.
    continues: int | None = None  # The class's tournament to go on with, if the user has said.

    @property
    def everyone(self) -> list[AgentSpec]:
        return [*self.agents, *self.references]

    @property
    def submitted(self) -> list[AgentSpec]:
        return [student.agent for student in self.students if student.agent]

    @property
    def own_agents(self) -> list[AgentSpec]:
        return self.agents[: len(self.agents) - len(self.submitted)]

    @property
    def matches(self) -> int:
        return (
            2
            * self.settings.rounds
            * count_pairings(len(self.agents), len(self.references) or None)
        )


def gather(file: Path | None, *groups: Any) -> dict[str, Any]:
    """The file's values, overridden by those of the groups of options that were given."""
    keys = list(dict.fromkeys([*_KEYS, *(key for group in groups for key in asdict(group))]))
    values = read_tournament_file(file, keys) if file else {}
    file_lifts_sandbox = values.get("sandbox") is False
    folders = dict.fromkeys(keys, file.parent if file else Path())  # What each path starts from.
    for group in groups:
        given = {key: value for key, value in asdict(group).items() if value is not None}
        values |= given
        folders |= dict.fromkeys(given, Path())
    if file_lifts_sandbox and values["sandbox"] is False:
        say(f"Warning: {file} turns the sandbox off, so all code runs with your rights.")
    if isinstance(values.get("game"), str):
        values["game"] = open_game(values["game"], folders["game"]).spec
    values["folders"] = folders
    return values


def settings_of(values: dict[str, Any]) -> Settings:
    if "game" not in values:
        raise Refusal(f"Name a game with --game. Choose from: {', '.join(GAMES)}.")
    given = {key: values.get(key) for key in Settings.model_fields}
    if isinstance(file := given["openings"], str):
        game = load_game(Settings.of(**given | {"openings": None}).game)
        path = values["folders"]["openings"] / file
        return Settings.of(**given | {"openings": read_openings(path, game, values.get("seed"))})
    check_openings(settings := Settings.of(**given))
    return settings


def with_openness(values: dict[str, Any], asked: bool | None) -> dict[str, Any]:
    named = len(values.get("agents", [])) + bool(values.get("references"))
    return values | {"open": values.get("open", named < 2) if asked is None else asked}


def capacity_of(values: dict[str, Any]) -> Capacity:
    return Capacity.of(**{key: values.get(key) for key in Capacity.model_fields})


def confinement_of(values: dict[str, Any]) -> Confinement:
    return Confinement.of(**{key: values.get(key) for key in Confinement.model_fields})


def path_of(values: dict[str, Any], key: str, text: str | None = None) -> Path | None:
    text = text or values.get(key)
    return values["folders"][key] / os.path.expanduser(text) if text else None  # noqa: PTH111


@contextlib.contextmanager
def students_of(values: dict[str, Any]) -> Iterator[list[Student]]:
    """Their files last as long as the block."""
    if "" in values.get("submissions", []):
        raise Refusal("A path of the submissions is empty. Name a folder or a zip.")
    paths = (path_of(values, "submissions", text) for text in values.get("submissions", []))
    entry, runs_here = values.get("entry", ENTRY), not confinement_of(values).is_isolated
    with take_in(list(filter(None, paths)), entry, runs_here=runs_here) as intake:
        if intake.skipped:
            say(
                f"Skipped (no student id in the file name): {brief(', '.join(intake.skipped), 300)}"
            )
        for export in intake.lone:
            say(f"Warning: {export} holds one student. If that is the class, name what is in it.")
        yield intake.students


def plan_of(values: dict[str, Any], students: Sequence[Student] = ()) -> Plan:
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
    game, confinement = load_game(settings.game), confinement_of(values)
    students = [_fitted(student, game, {agent.name for agent in named}) for student in students]
    agents += [student.agent for student in students if student.agent]
    if students and not agents:
        first = students[0].submission
        raise Refusal(f"No submission can be entered. As for {first.student}: {first.problem}")
    check_field(settings, list(map(_entry, agents)), list(map(_entry, references)))
    for agent in named:
        if reason := agent.refusal(game):
            raise Refusal(f"{agent.name} cannot play {game}: {reason}.")
    for agent in agents:
        confinement.check(agent)
    has_images = confinement.is_isolated or any(isinstance(a, ImageSpec) for a in named)
    if has_images and capacity.ray:
        raise Refusal("Containers run on the referee's own machine, so they cannot go with --ray.")
    weights = read_weights(values.get("weights", []), [agent.name for agent in references])
    seed = values.get("seed")
    plan = Plan(settings, agents, references, seed, capacity, confinement, students, weights)
    if students and references and "rounds" not in values:
        rounds = default_rounds(list(weights.values()) or [1] * len(references))
        settings = settings.model_copy(update={"rounds": rounds})
        return replace(plan, settings=settings, has_default_rounds=True)
    return plan


def _fitted(student: Student, game: Game[Any], taken: Collection[str]) -> Student:
    if (id := student.submission.student) in taken:
        student = student.renamed(f"{id} (student)")
    reason = student.agent and student.agent.refusal(game)
    return student.refused(f"It cannot play {game}: {reason}.") if reason else student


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
