"""Parses the spec of a program: `KIND:COMMAND[,key=value,…]`, or the same in an agent.toml."""

import os
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from plyground_agents.adapters.uci_options import read_options, split_options
from plyground_agents.bundles import folders
from plyground_agents.bundles.mentions import files_used, find_program, names_a_path
from plyground_agents.seating import checked_max_seats
from plyground_agents.spec.kinds import (
    CommandSpec,
    ImageSpec,
)
from plyground_agents.spec.names import as_name, existing_path, name_with_options
from plyground_agents.spec.placeholders import filled, split_program_options
from plyground_common import shell
from plyground_common.errors import require_extra
from plyground_common.options import split_items
from plyground_common.user_files import MAX_BYTES, within_limits
from plyground_common.wording import brief
from plyground_games import SpecError
from plyground_sandbox.pins import pin

_CODE_SUFFIXES = (".py", ".js", ".jar", ".sh")
_WINDOWS_PROGRAM_SUFFIXES = (".com", ".exe", ".bat", ".cmd")
_GAMES_FOLDER = "/usr/games"  # Debian puts engines there, often off the path.


def parse_program(text: str, folder: Path) -> CommandSpec | ImageSpec:
    command, max_seats = _split_max_seats(text)
    spec = _parse_image(command) if text.startswith("docker:") else _parse_command(command, folder)
    return replace(spec, max_seats=max_seats)


def parse_manifest(folder: Path, *, runs_here: bool) -> CommandSpec:
    """Parse the command in a folder's agent.toml. The caller adds the name and the files."""
    command, max_seats = _split_max_seats(folders.manifest_command(folder))
    spec = _split_command(command, folder)
    if runs_here:
        spec = _resolve_program(spec, folders.build_command(folder))
    return replace(spec, is_folder=True, max_seats=max_seats)


def with_command(spec: CommandSpec | ImageSpec, text: str) -> CommandSpec | ImageSpec:
    """Return the program with another `KIND:COMMAND,key=value,…`."""
    if isinstance(spec, ImageSpec):
        return replace(_parse_image(text), max_seats=spec.max_seats)
    if not spec.is_folder:
        return replace(_parse_command(text, spec.folder), max_seats=spec.max_seats)
    new = _resolve_program(_split_command(text, spec.folder))
    name = name_with_options(spec.name, split_items(spec.name, new.options))
    return replace(spec, name=name, words=new.words, options=new.options)


def _split_max_seats(text: str) -> tuple[str, int]:
    """Take `,max_seats=N` off the end of a command or an image."""
    found = re.fullmatch(r"(?s)(.+),\s*max[_-]seats\s*=\s*([^\s'\"]*)\s*", text)
    if not found or text.startswith("uci:"):
        return text, 2
    if re.search(r",\w+=", found[2]):
        raise SpecError("Put max_seats last, after a program's other options.")
    is_number = re.fullmatch("[0-9]{1,9}", found[2])
    return found[1].rstrip(), checked_max_seats(int(found[2]) if is_number else found[2])


def _split_command(text: str, folder: Path) -> CommandSpec:
    """Split `KIND:COMMAND,key=value,…`, without looking for the program or its files."""
    kind, _, rest = text.partition(":")
    if kind == "uci":
        require_extra("A UCI engine", "chess", "chess>=2,<3")
        command, options = split_options(rest)
        read_options(options)
    else:
        command, options = split_program_options(rest)
    try:
        words = shell.split(command)
    except ValueError as error:
        raise SpecError(f"Cannot read the command {command!r}: {error}.") from None
    if not words:
        raise SpecError(f"Write the command after the colon, like {kind}:./bot.")
    if kind != "uci":
        words = filled(words, options)
    spec = CommandSpec(as_name(text), kind, tuple(words), folder.absolute(), {}, False)
    return replace(spec, command=f"{kind}:{command}", options=options)


def _parse_image(text: str) -> ImageSpec:
    if not text.removeprefix("docker:").strip():
        raise SpecError("Write the image after the colon, like docker:mine.")
    spec = _split_command(text, Path())
    image, *arguments = spec.words
    _refuse_stray_option(image)
    name = as_name(f"{image.rpartition('/')[2]}:{spec.options}".removesuffix(":"))
    return ImageSpec(name, image, 2, tuple(arguments), spec.command, spec.options)


def _refuse_stray_option(word: str) -> None:
    if found := re.search(r",(\w+)=", word):
        raise SpecError(
            f"To give a program the option {found[1]}, write {{{found[1]}}} in its command where "
            f"the value goes, as in `stdio:./bot --{found[1]} {{{found[1]}}},{found[1]}=1`."
        )


def _resolve_program(spec: CommandSpec, build: str = "") -> CommandSpec:
    """Expand `~` in a command, and check that its program can be run on this machine."""
    folder = spec.folder
    words = [os.path.expanduser(w) for w in spec.words]  # noqa: PTH111  # Path would drop "./".
    before_comma = words[-1].partition(",")[0]
    ends_with_code = len(words) == 1 or before_comma.endswith(_CODE_SUFFIXES)
    is_intended = "=" in before_comma or existing_path(folder, words[-1])
    if (ends_with_code or spec.kind == "gtp") and not is_intended:
        _refuse_stray_option(words[-1])
    if spec.kind == "gtp" and Path(words[0]).stem == "gnugo" and "gtp" not in " ".join(words[1:]):
        raise SpecError("GNU Go speaks GTP only with --mode gtp, as in `gtp:gnugo --mode gtp`.")
    words[0] = _with_program_suffix(words[0], folder)
    if not shutil.which(words[0]):
        words[0] = shutil.which(words[0], path=_GAMES_FOLDER) or words[0]
    is_path = names_a_path(words[0])
    if not find_program(words[0], folder):
        hint = " Is it executable?" if is_path else f" To run the file here, write ./{words[0]}."
        if not existing_path(folder, words[0]):
            hint = (
                f" It should be made by the build: {brief(build, 200)}" if build and is_path else ""
            )
        raise SpecError(f"There is no program {words[0]} to run.{hint}")
    return replace(spec, words=tuple(words))


def _with_program_suffix(word: str, folder: Path) -> str:
    """On Windows, `./bot` names bot.exe, as it does in a shell."""
    if sys.platform != "win32":
        return word
    names = (word + suffix for suffix in _WINDOWS_PROGRAM_SUFFIXES)
    return next((name for name in names if find_program(name, folder)), word)


def _parse_command(text: str, folder: Path) -> CommandSpec:
    spec = _with_its_files(_resolve_program(_split_command(text, folder)), text)
    if not spec.options or spec.uci_options:
        return spec
    stem = Path(spec.words[spec.own_word or 0]).stem
    return replace(spec, name=name_with_options(stem, split_items(stem, spec.options)))


def _with_its_files(spec: CommandSpec, text: str) -> CommandSpec:
    """Find the one file that is copied, and the others, whose hashes are recorded."""
    words = list(spec.words)
    is_path = names_a_path(words[0])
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


def _is_installed(program: Path) -> bool:
    """Whether a program is installed, like an interpreter. A copy would lose its libraries."""
    is_in_environment = (program.parent.parent / "pyvenv.cfg").exists()
    is_on_path = str(program.resolve().parent) in [*os.get_exec_path(), _GAMES_FOLDER]
    return is_in_environment or is_on_path
