"""Finds the file to run in one student's folder, and notes whatever was guessed or left out."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from plyground_agents.bundles.folders import choose_entry
from plyground_agents.bundles.python_source import imports
from plyground_agents.bundles.snapshots import files_under
from plyground_agents.spec.kinds import AgentSpec, CommandSpec, LocalSpec, PythonSpec
from plyground_agents.spec.parsing import parse_bundle
from plyground_agents.unaided import is_withheld
from plyground_common.errors import SpecError
from plyground_common.wording import brief


class Entry(NamedTuple):
    path: Path
    has_several_agents: bool  # Whether the student might have meant another file.
    notes: list[str]


def find_entry(folder: Path, expected_name: str) -> Entry:
    """Search the whole folder. `expected_name` is the one that students were told to use."""

    def listed(paths: list[Path], separator: str = ", ") -> str:
        return brief(separator.join(path.relative_to(folder).as_posix() for path in paths), 200)

    files = sorted(files_under(folder), key=lambda path: (len(path.parts), path))
    choice = choose_entry(files, expected_name)
    if not choice:
        if not files:
            raise SpecError("The submission holds no code.")
        raise SpecError(
            f"The submission holds no {expected_name}, and no other Python file with a `choose` "
            f"method. It has {listed(files)}."
        )
    name, notes = choice.path.relative_to(folder).as_posix(), []
    if choice.alternatives:
        notes.append(f"{name} plays, though {listed(choice.alternatives, ' or ')} might be meant.")
    if outside := [path for path in files if not path.is_relative_to(choice.path.parent)]:
        notes.append(f"Left out, because they are outside the folder of {name}: {listed(outside)}.")
    return Entry(choice.path, bool(choice.alternatives), notes)


def agent_at(entry: Path, id: str, *, runs_here: bool) -> LocalSpec:
    if entry.suffix.lower() == ".py":
        # Rename the file, since Python does not import a `.PY` file.
        entry = entry.replace(entry.with_suffix(".py"))
    return replace(parse_bundle(entry, runs_here=runs_here), name=id, was_named=True)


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
