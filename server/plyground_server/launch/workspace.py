"""What a program finds around it: its files and its environment."""

import contextlib
import io
import os
import re
import stat
import sys
import zipfile
from collections.abc import Mapping
from pathlib import Path

from plyground_server.identity import Program

_SECRET_NAME = re.compile(
    r"^PLYGROUND_|TOKEN|SECRET|PASSW|API_?KEY|DATABASE|^DB_|^(OLD)?PWD$", re.I
)
_SECRET_VALUE = re.compile(r"^(sqlite|postgres\w*)(\+\w+)?://")
DEFAULTS = {
    "PYTHONUNBUFFERED": "1",  # What it prints must reach the log of the match that it is in.
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTHONHASHSEED": "0",  # Or sets of text would come in another order on a rerun.
    "OMP_NUM_THREADS": "1",  # NumPy would take every core.
}


def environment(settings: Mapping[str, str], secrets: list[str]) -> dict[str, str]:
    """Ours, without anything that looks like a secret or holds one of `secrets`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not (_SECRET_NAME.search(name) or _SECRET_VALUE.match(value) or value in secrets)
    }
    return DEFAULTS | inherited | dict(settings)


def write_files(files: Mapping[str, str], folder: Path) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def unpack(program: Program, scratch: Path) -> tuple[list[str], Path]:
    """Lays out a copy of a program's own. Returns its command, and the folder to run it in."""
    if program.folder and not Path(program.folder).is_dir():
        raise OSError(f"{program.folder}, the folder that it runs in, is gone")
    folder = _mirror(Path(program.origin), scratch) if program.origin else scratch
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(io.BytesIO(program.snapshot)) as archive:
        for member in archive.infolist():
            if program.origin:  # Writing through the link would overwrite the user's own file.
                (folder / Path(member.filename).name).unlink(missing_ok=True)
            is_executable = member.external_attr >> 16 & stat.S_IXUSR
            Path(archive.extract(member, folder)).chmod(0o700 if is_executable else 0o600)
    command = [
        sys.executable if word == "{python}" else word.replace("{snapshot}", str(folder))
        for word in program.command
    ]
    return command, Path(program.folder) if program.folder else folder


def _mirror(origin: Path, scratch: Path) -> Path:
    """A folder from which relative paths lead where they did from `origin`, by links."""
    real, copy = Path(origin.anchor), scratch
    for step in [*origin.parts[1:], None]:
        copy.mkdir(parents=True)
        with contextlib.suppress(OSError):
            for entry in real.iterdir():
                if entry.name != step:
                    (copy / entry.name).symlink_to(entry)
        if step:
            real, copy = real / step, copy / step
    return copy
