"""Parses an agent's spec: `[NAME=]KIND[:key=value,…]`, a path, a command or a stored version."""

import os
import re
import shlex
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from plyground_agents.adapters.uci_options import read_options, split_options
from plyground_agents.builtin import BUILT_IN, built_in
from plyground_agents.builtin.base import EvaluatingAgent
from plyground_agents.bundles import folders
from plyground_agents.bundles.adapter_files import Adapter
from plyground_agents.bundles.declared_seats import declared_max_seats
from plyground_agents.bundles.mentions import files_used
from plyground_agents.bundles.packages import Layout, layout_of
from plyground_agents.bundles.python_source import declared_games, with_its_modules
from plyground_agents.seating import checked_max_seats
from plyground_agents.spec.kinds import (
    AgentSpec,
    BuiltInSpec,
    CommandSpec,
    ImageSpec,
    LocalSpec,
    PythonSpec,
    RemoteSpec,
    StoredSpec,
)
from plyground_common.errors import require_extra, unknown
from plyground_common.user_files import MAX_BYTES, Files, within_limits
from plyground_common.wording import brief
from plyground_games import SpecError
from plyground_sandbox.pins import pin

_FORMS = [
    "FILE.py",
    "FOLDER",
    "cmd:COMMAND",
    "stdio:COMMAND",
    "uci:COMMAND",
    "docker:IMAGE",
    "remote:NAME",
    "NAME@VERSION",
]
_GAMES_FOLDER = "/usr/games"  # Debian puts chess engines there, often off the path.
LONGEST_DEFAULT_NAME = 60  # Leaves room for "#2" within the referee's limit.


def parse_agent(
    text: str,
    folder: Path = Path(),
    parse_other: Callable[[str], LocalSpec | None] = lambda text: None,
) -> AgentSpec:
    """Parse a spec, whose paths are relative to `folder`.

    `parse_other` is tried first on the text after any name. It returns None for an ordinary spec.
    """
    text = text.strip()
    if "\0" in text:
        raise SpecError(f"{text!r} cannot name an agent: it holds a null character.")
    named = re.fullmatch(r"([^:=]+)=(.*)", text)
    if not named or existing_path(folder, text) or named[1].endswith(",max_seats"):
        return parse_other(text) or _parse_unnamed(text, folder)
    unnamed = named[2].strip()
    spec = parse_other(unnamed) or _parse_unnamed(unnamed, folder)
    if isinstance(spec, RemoteSpec):
        raise SpecError("Write remote:NAME, with the name that the agent registers under.")
    return replace(spec, name=named[1].strip(), was_named=True)


def parse_path(path: Path) -> LocalSpec:
    if path.is_dir():
        return parse_bundle(layout_of(folders.entry_file(path), path, path.resolve().name))
    return parse_file(path)


def parse_file(path: Path) -> PythonSpec:
    """Take a Python file as one agent, with the modules beside it that it imports."""
    files = within_limits(with_its_modules(path), path.parent, path)
    return _python_spec(as_name(path.stem), path, files, is_folder=False)


def parse_bundle(
    layout: Layout, adapter: Adapter | None = None, *, runs_here: bool = True
) -> LocalSpec:
    """Take a whole folder as one agent. Its entry is a Python file or a manifest."""
    entry, folder, files = layout.entry, layout.folder, layout.files()
    name = as_name(folder.resolve().name)
    if adapter or entry.name != folders.MANIFEST:
        return _python_spec(name, entry, files, is_folder=True).wrapped_by(adapter)
    command, max_seats = _split_max_seats(folders.manifest_command(folder))
    kind, words, options = _split_command(command)
    if runs_here:
        words = _resolve_program(words, folder, folders.build_command(folder))
    spec = CommandSpec(name, kind, tuple(words), folder.absolute(), files, True, options=options)
    return replace(spec, max_seats=max_seats)


def _python_spec(name: str, entry: Path, files: Files, *, is_folder: bool) -> PythonSpec:
    games, max_seats = declared_games(entry), declared_max_seats(entry)
    return PythonSpec(name, entry, files, games, is_folder, max_seats)


def _parse_unnamed(text: str, folder: Path) -> AgentSpec:
    kind, colon, rest = text.partition(":")
    if kind in BUILT_IN:
        return _parse_built_in(text, folder)
    if colon and kind in ("cmd", "stdio", "uci"):
        command, max_seats = _split_max_seats(text)
        return replace(_parse_command(command, folder), max_seats=max_seats)
    if colon and kind == "remote" and rest.strip():
        return RemoteSpec(rest.strip(), was_named=True)
    if colon and kind == "docker" and rest.strip():
        image, max_seats = _split_max_seats(rest.strip())
        return ImageSpec(as_name(image.rpartition("/")[2]), image, max_seats)
    if path := existing_path(folder, text):
        if path.is_dir() or path.suffix == ".py":
            return parse_path(path)
        raise SpecError(f"{path} is not a Python file. Enter a program as stdio:… or cmd:….")
    _refuse_mistyped_path(text, folder)
    if "@" in text:
        agent, _, label = text.partition("@")
        return StoredSpec(agent, agent, label)
    raise unknown("agent", kind, [*BUILT_IN, *_FORMS])


def _refuse_mistyped_path(text: str, folder: Path) -> None:
    file, _, options = text.replace(",max_seats=", ":").partition(":")
    if options and existing_path(folder, file):
        raise SpecError(
            f"A file takes no options but adapter= and entry=: write {file} alone, and set them "
            "in its code."
        )
    if text.endswith((".py", "/", os.sep)):
        raise SpecError(f"There is no file or folder {folder / text}.")
    if existing_path(folder, f"{text}.py"):
        raise SpecError(f"Unknown agent {text!r}. Did you mean {text}.py?")


def _parse_built_in(text: str, folder: Path) -> BuiltInSpec:
    agent, path = built_in(text), None
    if isinstance(agent, EvaluatingAgent) and agent.eval is not None:
        from plyground_agents.search.models.files import SHIPPED, read_model_file

        if agent.eval != SHIPPED:
            path = existing_path(folder, agent.eval) or folder / agent.eval
            read_model_file(path)
            agent.eval = str(path)
    return BuiltInSpec(as_name(text), text.partition(":")[0], agent, path)


def _split_max_seats(text: str) -> tuple[str, int]:
    """Take `,max_seats=N` off the end of a command or an image."""
    found = re.fullmatch(r"(?s)(.+),\s*max[_-]seats\s*=\s*([^\s'\"]*)\s*", text)
    if not found or text.startswith("uci:"):
        return text, 2
    is_number = re.fullmatch("[0-9]{1,9}", found[2])
    return found[1].rstrip(), checked_max_seats(int(found[2]) if is_number else found[2])


def _split_command(text: str) -> tuple[str, list[str], str]:
    """Split `KIND:COMMAND` into the kind, the command's words, and a UCI engine's options."""
    kind, _, command = text.partition(":")
    options = ""
    if kind == "uci":
        require_extra("A UCI engine", "chess", "chess>=2,<3")
        command, options = split_options(command)
        read_options(options)
    try:
        # On Windows a backslash is part of a path.
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise SpecError(f"Cannot read the command {command!r}: {error}.") from None
    if not words:
        raise SpecError(f"Write the command after the colon, like {kind}:./bot.")
    return kind, words, options


def _resolve_program(words: list[str], folder: Path, build: str = "") -> list[str]:
    """Expand `~` in a command, and check that its program can be run on this machine."""
    words = [os.path.expanduser(word) for word in words]  # noqa: PTH111  # Path would drop "./".
    if not shutil.which(words[0]):
        words[0] = shutil.which(words[0], path=_GAMES_FOLDER) or words[0]
    is_path = _is_path(words[0])
    if not shutil.which(str(folder.absolute() / words[0]) if is_path else words[0]):
        hint = " Is it executable?" if is_path else f" To run the file here, write ./{words[0]}."
        if not existing_path(folder, words[0]):
            hint = (
                f" It should be made by the build: {brief(build, 200)}" if build and is_path else ""
            )
        raise SpecError(f"There is no program {words[0]} to run.{hint}")
    return words


def _parse_command(text: str, folder: Path) -> CommandSpec:
    kind, words, options = _split_command(text)
    words = _resolve_program(words, folder)
    is_path = _is_path(words[0])
    spec = CommandSpec(
        as_name(text), kind, tuple(words), folder.absolute(), {}, False, options=options
    )
    for index, word in enumerate(words):
        path = existing_path(spec.folder, word)
        if path and path.is_file() and (index > 0 or (is_path and not _is_installed(path))):
            path = path.resolve()
            name = spec.name if spec.name == text else as_name(path.stem)
            if path.stat().st_size > MAX_BYTES:  # Too large for a snapshot, it is used in place.
                words[index] = str(path)
                pinned = pin({path, *files_used(words, spec.folder, path)})
                return replace(spec, name=name, words=tuple(words), pinned=pinned)
            files = within_limits([path], path.parent, path)
            spec = replace(spec, name=name, files=files, own_word=index)
            break
    copied = next(iter(spec.files.values()), None)
    return replace(spec, pinned=pin(files_used(words, spec.folder, copied)))


def _is_path(word: str) -> bool:
    return os.sep in word or "/" in word


def _is_installed(program: Path) -> bool:
    """Whether a program is installed, like an interpreter. A copy would lose its libraries."""
    is_in_environment = (program.parent.parent / "pyvenv.cfg").exists()
    is_on_path = str(program.resolve().parent) in [*os.get_exec_path(), _GAMES_FOLDER]
    return is_in_environment or is_on_path


def existing_path(folder: Path, text: str) -> Path | None:
    try:
        path = folder / Path(text).expanduser()
        return path if text and path.exists() else None
    except (OSError, RuntimeError):  # It is too long to be a path, or names an unknown user.
        return None


def fit_for_a_name(text: str) -> str:
    """Replace the characters that an agent's name may not have."""
    return "".join(c if c.isprintable() and c != "@" else "_" for c in text).strip() or "_"


def as_name(text: str) -> str:
    return fit_for_a_name(text[:LONGEST_DEFAULT_NAME])
