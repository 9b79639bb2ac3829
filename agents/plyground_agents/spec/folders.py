"""Tells what a folder holds: one agent, and how it starts, or many."""

from pathlib import Path

from plyground_agents.spec.python_source import has_choose, require_decodable, with_its_modules
from plyground_agents.spec.snapshots import is_clutter
from plyground_common.text_files import read_toml
from plyground_games import SpecError

MANIFEST = "agent.toml"
ENTRY = "agent.py"
_LONGEST_COMMAND = 4000


def entry_file(folder: Path) -> Path:
    """agent.py, or else the only Python file, or else the only one with a `choose`."""
    if (folder / ENTRY).is_file():
        return folder / ENTRY
    files = [path for path in members(folder) if path.is_file()]
    candidates = files if len(files) == 1 else [path for path in files if has_choose(path)]
    if len(candidates) == 1:
        return candidates[0]
    require_decodable(files)
    if candidates:
        names = ", ".join(path.name for path in candidates)
        raise SpecError(
            f"{folder} holds several agents ({names}). Call the one that plays {ENTRY}, "
            f"or enter each by itself."
        )
    raise SpecError(f"{folder} holds no agent: it needs an {ENTRY}, or an {MANIFEST}.")


def manifest_command(folder: Path) -> str:
    """What a folder in another language says that it runs."""
    command = read_toml(path := folder / MANIFEST, ["run"]).get("run")
    if not isinstance(command, str) or not command.startswith(("cmd:", "stdio:", "uci:")):
        raise SpecError(f'{path} needs a line like run = "stdio:./bot" or run = "cmd:node bot.js".')
    if "\0" in command or len(command) > _LONGEST_COMMAND:
        raise SpecError(
            f"The command in {path} may have {_LONGEST_COMMAND:,} characters, and no null one."
        )
    return command


def members(folder: Path) -> list[Path]:
    """The Python files and the folders in a folder."""
    paths = [path for path in sorted(folder.iterdir()) if not is_clutter(path)]
    return [path for path in paths if path.is_dir() or path.suffix == ".py"]


def holds_one_agent(folder: Path) -> bool:
    """Or else it is a folder of submissions, with a file or a folder for each."""
    if (folder / MANIFEST).is_file():
        return True
    try:
        used = with_its_modules(entry_file(folder))
    except SpecError:
        return False
    code = {path for member in members(folder) for path in [member, *member.glob("*")]}
    unused = [path for path in code - used if path.suffix == ".py" or path.name == MANIFEST]
    if (folder / ENTRY).is_file():  # One student of many may have called a file that.
        return not any(path.name == MANIFEST or has_choose(path) for path in unused)
    return not unused
