"""Finds the file to run in one student's folder, and notes whatever was guessed or left out."""

from pathlib import Path
from typing import NamedTuple

from plyground_agents.bundles.folders import choose_entry
from plyground_agents.bundles.snapshots import files_under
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
