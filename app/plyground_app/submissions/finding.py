"""Finds the agent in one student's folder."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from plyground_agents.spec.kinds import LocalSpec
from plyground_app.hosting.settings import EntrySettings
from plyground_app.submissions.entries import agent_at, find_entry, withheld_imports
from plyground_common.errors import SpecError
from plyground_games import Game


class AmbiguousEntry(SpecError):
    """Several files fit equally well as an agent's entry."""


@dataclass(frozen=True)
class EntryRules:
    entry: str = ""


class FoundAgent(NamedTuple):
    agent: LocalSpec
    entry: str
    has_several_agents: bool
    notes: list[str]


def entry_rules(settings: EntrySettings, game: Game[Any] | None) -> EntryRules:
    return EntryRules(settings.entry or "")


def find_agent(
    folder: Path, rules: EntryRules, id: str, *, runs_here: bool, is_built: bool = False
) -> FoundAgent:
    path, has_several, notes = find_entry(folder, (not is_built and rules.entry) or "agent.py")
    agent = agent_at(path, id, runs_here=runs_here)
    entry = path.relative_to(folder).as_posix()
    return FoundAgent(agent, entry, has_several, notes + withheld_imports(agent))


def is_one_agent(paths: Collection[tuple[str, ...]], rules: EntryRules, *, is_zip: bool) -> bool:
    names = (rules.entry, "agent.py", "agent.toml")
    return is_zip and {len(path) for path in paths if path[-1] in names} == {1}


def read_agent(text: str, folder: Path = Path()) -> Any:
    from plyground_agents.spec.parsing import parse_agent

    return parse_agent(text, folder)
