"""Decides which file of a folder is the agent, and whether the folder holds one agent or many."""

from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from plyground_agents.bundles.ecosystems import ecosystem_of
from plyground_agents.bundles.packages import INIT
from plyground_agents.bundles.python_source import (
    has_choose,
    imports,
    require_decodable,
    with_its_modules,
)
from plyground_common.text_files import read_toml
from plyground_common.user_files import is_clutter
from plyground_common.wording import brief
from plyground_games import SpecError

MANIFEST = "agent.toml"
ENTRY = "agent.py"
PACKAGE = "agent"
_LONGEST_COMMAND = 4000
_EXAMPLES = {"run": '"stdio:./bot" or run = "cmd:node bot.js"', "build": '"make"'}


class AmbiguousEntry(SpecError):
    """Several files fit equally well as an agent's entry."""


class Choice(NamedTuple):
    path: Path  # A Python file, or a manifest.
    alternatives: list[Path]  # Other files that the author might have meant, which fit less well.


def choose_entry(folder: Path, files: Iterable[Path], usual_path: str = "") -> Choice | None:
    """Choose the file that starts the folder's agent, or return None if no file does.

    In order of preference: a manifest, a file with the usual path, a file that defines `choose`,
    the only Python file, and the only agent of another ecosystem, for which loading then names the
    adapter. Raises `AmbiguousEntry` if nothing but their names parts the best.
    """
    files = sorted(files, key=lambda path: (len(path.parts), path))
    python = [path for path in files if path.suffix.lower() == ".py"]
    manifests = [path for path in files if path.name == MANIFEST]
    named = [path for path in python if matches(path.relative_to(folder), usual_path)]
    agents = [] if manifests else not_imported(list(filter(has_choose, python)))
    if best := manifests or named or agents:
        path = _break_tie(folder, best)
        others = dict.fromkeys(manifests or [*named, *agents])
        # A package's `__init__.py` stands for every file in the package.
        chosen = path.parent if path.name == INIT else path
        return Choice(path, [other for other in others if not other.is_relative_to(chosen)])
    if len(python) == 1:
        return Choice(python[0], [])
    require_decodable(python)  # A file in UTF-16 may define `choose` unseen.
    foreign = not_imported(list(filter(ecosystem_of, python)))
    return Choice(foreign[0], []) if len(foreign) == 1 else None


def matches(path: Path, pattern: str) -> bool:
    """Whether a path ends as the pattern says. Only the case of the file's own name is ignored."""
    if not pattern:
        return False
    wanted = PurePosixPath(pattern)
    return path.with_name(path.name.lower()).match(str(wanted.with_name(wanted.name.lower())))


def ambiguous(candidates: list[Path], remedy: str) -> AmbiguousEntry:
    return AmbiguousEntry(f"There are several agents ({listed_paths(candidates)}). {remedy}")


def listed_paths(paths: Iterable[Path], separator: str = ", ") -> str:
    return brief(separator.join(path.as_posix() for path in paths), 200)


def _break_tie(folder: Path, tied: list[Path]) -> Path:
    """Apply each preference in turn, unless it would leave no file."""
    least_depth = min(len(path.parts) for path in tied)
    preferences: list[Callable[[Path], bool]] = [
        lambda path: len(path.parts) == least_depth,
        has_choose,
        lambda path: path.parent != folder and path.parent.name == PACKAGE,
        lambda path: path.stem in _names_imported_by(path.with_name(INIT)),
    ]
    for is_preferred in preferences:
        tied = list(filter(is_preferred, tied)) or tied
    if len(tied) == 1:
        return tied[0]
    remedy = f"Rename the one to play to {ENTRY}."
    if len({path.name.lower() for path in tied}) == 1:
        remedy = "Remove all but the one to play."
    raise ambiguous([path.relative_to(folder) for path in tied], remedy)


def not_imported(agents: list[Path]) -> list[Path]:
    """Leave out any agent that another imports, as its base class or its test opponent."""
    imported = {name for path in agents for name in _names_imported_by(path) - {path.stem}}
    return [path for path in agents if path.stem not in imported] or agents


def _names_imported_by(path: Path) -> set[str]:
    """The modules that a file imports, where `agent.base` in the package `agent` is `base`."""
    inner = (name.removeprefix(f"{path.parent.name}.") for name in imports(path))
    return {name.partition(".")[0] for name in inner}


def entry_file(folder: Path) -> Path:
    """Choose the entry among a folder's top-level files, or else in its package `agent`."""
    for name in (MANIFEST, ENTRY):
        if (folder / name).is_file():
            return folder / name
    try:
        choice = choose_entry(folder, filter(Path.is_file, _members(folder)))
    except AmbiguousEntry as error:
        raise AmbiguousEntry(f"{folder}: {error} Or enter each file separately.") from None
    if (folder / PACKAGE / INIT).is_file() and not (choice and has_choose(choice.path)):
        return entry_file(folder / PACKAGE)
    if not choice:
        raise SpecError(f"{folder} holds no agent: it needs an {ENTRY}, or an {MANIFEST}.")
    return choice.path


def manifest_command(folder: Path) -> str:
    """Read the command that starts the folder's program."""
    command = _read_command(folder, "run")
    if not command.startswith(("cmd:", "stdio:", "uci:", "gtp:")):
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
    if any(imports(folder / INIT)):  # It is a package that exports its agent.
        return True
    code = {path for member in _members(folder) for path in [member, *member.glob("*")]}
    unused = [path for path in code - used if path.suffix == ".py" or path.name == MANIFEST]
    # In a class's folder, one student may have used the usual name.
    if (folder / ENTRY).is_file() or (folder / INIT).is_file():
        return not any(path.name == MANIFEST or has_choose(path) for path in unused)
    # Two students' files are two agents, even if one happens to import the other's name.
    return not unused and sum(map(has_choose, _members(folder))) <= 1
