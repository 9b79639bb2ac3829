"""The temporary folder in which a launched program runs."""

import contextlib
import io
import logging
import os
import shutil
import stat
import sys
import zipfile
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from plyground_common.wording import megabytes
from plyground_sandbox import folders
from plyground_sandbox.limits import FOLDER_BYTES
from plyground_sandbox.pins import changed_pin
from plyground_sandbox.policy import FAULT_FILE
from plyground_server.identity import Program
from plyground_server.launch.machine import Launch, MachineFault

log = logging.getLogger(__name__)


class Workspace:
    """One process's folder, which holds a copy of the program's bundle and one of the rules."""

    def __init__(self, launch: Launch, root: Path) -> None:
        self.root = root
        self.data = root / "data"
        self._program = program = launch.program
        if program.folder and not Path(program.folder).is_dir():
            raise OSError(f"{program.folder}, the folder that it runs in, is gone")
        self._pins_state = self._state_of_pins()
        if changed := changed_pin(program.pinned):
            raise MachineFault(changed)

        root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # It may have been cleaned away.
        root.mkdir(mode=0o700)
        self.bundle = _unpack(program, root / "agent")
        write_files(launch.rules, self.data)
        stamp = root / "stamp"
        stamp.touch()
        self._own_paths = [stamp, self.bundle, *(self.data / name for name in launch.rules)]
        # Only our own code may say that a failure was not the agent's.
        self._fault_file = (self.bundle if program.is_built_in else root) / FAULT_FILE
        self._bundle_bytes = folders.measure(self.bundle).size
        self.allowance = folders.allowance(root)
        if program.is_sandboxed and self.allowance < FOLDER_BYTES:
            _warn_of_low_disk_space(root.parent.parent)

    def command(self) -> list[str]:
        return [
            sys.executable if word == "{python}" else word.replace("{snapshot}", str(self.bundle))
            for word in self._program.command
        ]

    def fault(self, has_forfeited: bool) -> str:
        """Describe what this machine did to spoil the program's match. Empty if nothing."""
        if (state := self._state_of_pins()) != self._pins_state:
            if changed := changed_pin(self._program.pinned):
                return changed
            self._pins_state = state
        if not has_forfeited:
            return ""
        if not all(path.exists() for path in self._own_paths):
            return f"An agent's files were removed from {self.root.parent.parent}"
        with contextlib.suppress(OSError):
            return self._fault_file.read_text(encoding="utf-8")
        with contextlib.suppress(OSError):
            if folders.is_disk_full(self.root) and not self._has_filled_its_share():
                return f"The disk of {self.root.parent.parent} is full"
        return ""

    def _has_filled_its_share(self) -> bool:
        return folders.measure(self.bundle).size - self._bundle_bytes >= self.allowance

    def _state_of_pins(self) -> list[int]:
        try:
            return [Path(path).stat().st_ctime_ns for path in self._program.pinned]
        except OSError:
            return []


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _unpack(program: Program, folder: Path) -> Path:
    """Unpack the program, and return the folder that holds the snapshot's files."""
    if program.origin:
        folder = _mirror(Path(program.origin), folder)
        _copy_unlinked(program.pinned, Path(program.origin), folder)
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(io.BytesIO(program.snapshot)) as archive:
        for member in archive.infolist():
            if program.origin:  # Writing through the link would overwrite the user's own file.
                (folder / Path(member.filename).name).unlink(missing_ok=True)
            is_executable = member.external_attr >> 16 & stat.S_IXUSR
            Path(archive.extract(member, folder)).chmod(0o700 if is_executable else 0o600)
    return folder


def _mirror(origin: Path, scratch: Path) -> Path:
    """Build a folder of symbolic links in which relative paths resolve as they did in `origin`."""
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


def _copy_unlinked(paths: Iterable[str], origin: Path, mirror: Path) -> None:
    """Copy the files below `origin` that have no link. Most users of Windows may make none."""
    for path in map(Path, map(os.path.normpath, paths)):  # A `..` could lead out of the mirror.
        if path.is_relative_to(origin):
            copy = mirror / path.relative_to(origin)
            if not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)


@cache
def _warn_of_low_disk_space(folder: Path) -> None:
    allowance = megabytes(folders.allowance(folder))
    log.warning("The disk of %s is nearly full, so an agent may write only %s.", folder, allowance)
