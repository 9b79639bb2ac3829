"""Finds the agent in one student's folder, and notes whatever was guessed or left out."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from plyground_agents.bundles.adapter_files import adapter_path, read_adapter
from plyground_agents.bundles.entry_rules import EntryRules, entry_pattern
from plyground_agents.bundles.folders import (
    ENTRY,
    PACKAGE,
    choose_entry,
    listed_paths,
)
from plyground_agents.bundles.packages import INIT, Layout, layout_of, own_name
from plyground_agents.bundles.python_source import imports
from plyground_agents.bundles.wrapped import find_wrapped
from plyground_agents.spec.kinds import AgentSpec, CommandSpec, LocalSpec, PythonSpec
from plyground_agents.spec.parsing import parse_bundle
from plyground_agents.unaided import is_withheld
from plyground_app.hosting.settings import EntrySettings
from plyground_common.errors import SpecError
from plyground_common.user_files import files_under
from plyground_games import Game
from plyground_games.catalogue import shared_modules
from plyground_games.rulebooks.importing import top_name


class Entry(NamedTuple):
    layout: Layout
    has_several_agents: bool  # Whether the student might have meant another file.
    notes: list[str]


class FoundAgent(NamedTuple):
    agent: LocalSpec
    entry: str  # Its path in the student's folder.
    has_several_agents: bool
    notes: list[str]


def entry_rules(settings: EntrySettings, game: Game[Any] | None) -> EntryRules:
    """Read the adapter, if there is one, and check the entry."""
    modules = shared_modules(game) if game else set()
    path = settings.adapter and adapter_path(settings.adapter, settings.folder_of("adapter"))
    adapter = read_adapter(path, set(map(top_name, modules))) if path else None
    copied = sorted(modules - {"game.py"})  # Students do not copy the instructor's own file.
    return EntryRules(entry_pattern(settings.entry or ""), adapter, tuple(copied))


def find_agent(
    folder: Path, rules: EntryRules, id: str, *, runs_here: bool, is_built: bool = False
) -> FoundAgent:
    """A folder that a ladder has built had its entry chosen there, unless an adapter wraps it."""
    if is_built and not rules.adapter:
        rules = EntryRules()
    layout, has_several_agents, notes = find_entry(folder, rules)
    agent = parse_bundle(importable(layout), rules.adapter, runs_here=runs_here)
    agent = replace(agent, name=id, was_named=True)
    entry = layout.entry.relative_to(folder).as_posix()
    return FoundAgent(agent, entry, has_several_agents, notes + withheld_imports(agent))


def find_entry(folder: Path, rules: EntryRules) -> Entry:
    """Search the whole folder. Raises `AmbiguousEntry` if several files fit equally well."""

    def listed(paths: list[Path], separator: str = ", ") -> str:
        return listed_paths((path.relative_to(folder) for path in paths), separator)

    files = sorted(files_under(folder), key=lambda path: (len(path.parts), path))
    if not files:
        raise SpecError("The submission holds no code.")
    if rules.adapter:
        layout, alternatives = find_wrapped(folder, rules)
    elif choice := choose_entry(folder, files, rules.entry or ENTRY):
        layout = layout_of(choice.path, folder, own_name(folder) or PACKAGE)
        alternatives = choice.alternatives
    else:
        is_package = any(path.name == INIT for path in files)
        raise SpecError(
            f"The submission holds no {rules.entry or ENTRY}, and no other Python file with a "
            f"`choose` method. It has {listed(files)}."
            + (" An agent with other methods needs the course's --adapter." if is_package else "")
        )
    name, notes = layout.entry.relative_to(folder).as_posix(), []
    if alternatives:
        notes.append(f"{name} plays, though {listed(alternatives, ' or ')} might be meant.")
    own = [folder / path for path in rules.without_rules([f.relative_to(folder) for f in files])]
    if outside := [path for path in own if not path.is_relative_to(layout.folder)]:
        notes.append(f"Left out, because they are outside the folder of {name}: {listed(outside)}.")
    return Entry(layout, bool(alternatives), notes)


def importable(layout: Layout) -> Layout:
    """Rename an unpacked entry such as `agent.PY`, which Python would not import."""
    if layout.entry.suffix == ".py" or layout.entry.suffix.lower() != ".py":
        return layout
    return layout._replace(entry=layout.entry.replace(layout.entry.with_suffix(".py")))


def withheld_imports(spec: AgentSpec) -> list[str]:
    """Sentences that say which of an agent's files import what `--unaided` withholds."""
    files = spec.files if isinstance(spec, PythonSpec | CommandSpec) else {}
    found = {
        (name, ".".join(module.split(".")[:2]))
        for name, path in files.items()
        if path.suffix == ".py"
        for module in filter(is_withheld, imports(path))
    }
    return [f"{name} imports our {module}." for name, module in sorted(found)]
