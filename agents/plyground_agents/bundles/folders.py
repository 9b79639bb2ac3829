"""Decides which file of a folder is the agent, and whether the folder holds one agent or many."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from plyground_agents.bundles.python_source import (
    has_choose,
    imported_packages,
    require_decodable,
    with_its_modules,
)
from plyground_agents.bundles.snapshots import is_clutter
from plyground_common.text_files import read_toml
from plyground_games import SpecError

MANIFEST = "agent.toml"
ENTRY = "agent.py"
_LONGEST_COMMAND = 4000
_EXAMPLES = {"run": '"stdio:./bot" or run = "cmd:node bot.js"', "build": '"make"'}


class Choice(NamedTuple):
    path: Path  # A Python file, or a manifest.
    alternatives: list[Path]  # Other files that the author might have meant.


def choose_entry(files: Iterable[Path], usual_name: str = "") -> Choice | None:
    """Choose the file that starts an agent, or return None if no file does.

    In order of preference: a manifest, a file with the usual name, a file that defines `choose`,
    and the only Python file. Ties go to the shallowest file, and then to the alphabet.
    """
    files = sorted(files, key=lambda path: (len(path.parts), path))
    if manifests := [path for path in files if path.name == MANIFEST]:
        return Choice(manifests[0], manifests[1:])
    python = [path for path in files if path.suffix.lower() == ".py"]
    named = [path for path in python if path.name.lower() == usual_name.lower()]
    agents = _not_imported([path for path in python if has_choose(path)])
    candidates = list(dict.fromkeys([*named, *agents]))
    if candidates:
        return Choice(candidates[0], candidates[1:])
    if len(python) == 1:
        return Choice(python[0], [])
    require_decodable(python)  # A file in UTF-16 may define `choose` unseen.
    return None


def _not_imported(agents: list[Path]) -> list[Path]:
    """Leave out any agent that another imports, as its base class or its test opponent."""
    imported = {name for path in agents for name in imported_packages(path)}
    return [path for path in agents if path.stem not in imported] or agents


def entry_file(folder: Path) -> Path:
    """Choose the entry among a folder's top-level files, and refuse to guess between agents."""
    for name in (MANIFEST, ENTRY):
        if (folder / name).is_file():
            return folder / name
    choice = choose_entry(filter(Path.is_file, _members(folder)))
    if not choice:
        raise SpecError(f"{folder} holds no agent: it needs an {ENTRY}, or an {MANIFEST}.")
    if choice.alternatives:
        names = ", ".join(path.name for path in [choice.path, *choice.alternatives])
        raise SpecError(
            f"{folder} holds several agents ({names}). Rename the one to play to {ENTRY}, "
            "or enter each file separately."
        )
    return choice.path


def manifest_command(folder: Path) -> str:
    """Read the command that starts the folder's program."""
    command = _read_command(folder, "run")
    if not command.startswith(("cmd:", "stdio:", "uci:")):
        raise SpecError(f"{folder / MANIFEST} needs a line like run = {_EXAMPLES['run']}.")
    return command


def build_command(folder: Path) -> str:
    """Read the shell command that builds the folder's program. Empty if it has none."""
    return _read_command(folder, "build").strip()


def _read_command(folder: Path, key: str) -> str:
    path = folder / MANIFEST
    command = read_toml(path, _EXAMPLES).get(key, "")
    if not isinstance(command, str):
        raise SpecError(f"{path} needs a line like {key} = {_EXAMPLES[key]}.")
    if "\0" in command or len(command) > _LONGEST_COMMAND:
        raise SpecError(
            f"The command in {path} may have {_LONGEST_COMMAND:,} characters, and no null one."
        )
    return command


def _members(folder: Path) -> list[Path]:
    """List the Python files and subfolders of a folder."""
    paths = [path for path in sorted(folder.iterdir()) if not is_clutter(path)]
    return [path for path in paths if path.is_dir() or path.suffix == ".py"]


def holds_one_agent(folder: Path) -> bool:
    """Return False for a folder of submissions, which has a file or a subfolder for each agent."""
    if (folder / MANIFEST).is_file():
        return True
    try:
        used = with_its_modules(entry_file(folder))
    except SpecError:
        return False
    code = {path for member in _members(folder) for path in [member, *member.glob("*")]}
    unused = [path for path in code - used if path.suffix == ".py" or path.name == MANIFEST]
    if (folder / ENTRY).is_file():  # In a class's folder, one student may have used that name.
        return not any(path.name == MANIFEST or has_choose(path) for path in unused)
    # Two students' files are two agents, even if one happens to import the other's name.
    return not unused and sum(map(has_choose, _members(folder))) <= 1
