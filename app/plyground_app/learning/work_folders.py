"""The folder in which a long command keeps checkpoints, so that running it again resumes."""

import asyncio
import contextlib
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import filelock

from plyground_app.events import notify
from plyground_common.errors import SpecError
from plyground_common.files import replacing

_COMMAND_FILE, _LOCK_FILE = "command.txt", "lock"


@dataclass(frozen=True)
class WorkFolder:
    folder: Path

    def checkpoint(self, name: str, content: bytes) -> None:
        with replacing(self.folder / name) as draft:
            draft.write_bytes(content)


def work_folder_for(output: Path) -> Path:
    if not output.parent.is_dir():
        raise SpecError(f"There is no folder {output.parent} to keep {output.name} in.")
    return output.with_name(f"{output.name}.work")


@contextlib.contextmanager
def working_in(folder: Path, command: str) -> Iterator[WorkFolder]:
    """The folder is removed if the block succeeds. If not, only the same command may use it."""
    is_resuming = folder.exists()
    try:
        with _locked(folder):
            _claim(WorkFolder(folder), command)
            if is_resuming:
                notify(f"Resuming from the work in {folder}.")
            yield WorkFolder(folder)
    except (KeyboardInterrupt, asyncio.CancelledError):
        notify(f"Interrupted. The work so far is in {folder}: run the same command to resume.")
        raise
    shutil.rmtree(folder)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    folder.mkdir(0o700, exist_ok=True)  # The command may hold a secret, as after --env.
    names = {path.name for path in folder.iterdir() if not path.name.startswith(".draft-")}
    if _COMMAND_FILE not in names and names - {_LOCK_FILE}:
        raise SpecError(f"The work would be kept in {folder}, which holds other files.")
    try:
        with filelock.FileLock(folder / _LOCK_FILE, blocking=False):
            yield
    except filelock.Timeout:
        raise SpecError(f"Another command is working in {folder}.") from None


def _claim(work: WorkFolder, command: str) -> None:
    """Record the command in its folder, or refuse a folder that holds another's work."""
    file = work.folder / _COMMAND_FILE
    if not file.exists():
        work.checkpoint(_COMMAND_FILE, command.encode())
    earlier = file.read_bytes().decode(errors="replace")
    if earlier != command:
        raise SpecError(
            f"{work.folder} holds an unfinished run. Delete it, or finish it by running this "
            f"beside it: {earlier}"
        )
