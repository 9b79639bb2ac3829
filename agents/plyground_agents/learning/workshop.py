"""What a long run of learning needs: workers, and a folder from which to resume."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import filelock

from plyground_agents.learning.workers import Workers
from plyground_games import SpecError

# Takes a title, a total and its unit, and gives a function to call with each amount that is done.
Progress = Callable[[str, int, str], AbstractContextManager[Callable[[int], None]]]

_COMMAND = "command.txt"


@dataclass(frozen=True)
class Workshop:
    folder: Path
    progress: Progress
    workers: Workers

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def keep(self, name: str, content: bytes) -> None:
        """Whole, or not at all."""
        with (draft := self.folder / "draft").open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.folder / name)


@contextlib.contextmanager
def open_workshop(
    folder: Path, command: str, workers: Workers, progress: Progress
) -> Iterator[Workshop]:
    """The folder is removed if the block ends well. If not, the same command goes on from it."""
    folder.mkdir(exist_ok=True)
    shop = Workshop(folder, progress, workers)
    if not shop.has(_COMMAND) and {path.name for path in folder.iterdir()} - {"draft", "lock"}:
        raise SpecError(f"The work would be kept in {folder}, which holds other files.")
    try:
        with filelock.FileLock(folder / "lock", blocking=False):
            if not shop.has(_COMMAND):
                shop.keep(_COMMAND, command.encode())
            if (earlier := shop.read(_COMMAND).decode(errors="replace")) != command:
                raise SpecError(
                    f"{folder} holds an unfinished run. Delete it, or finish it by running this "
                    f"beside it: {earlier}"
                )
            yield shop
    except filelock.Timeout:
        raise SpecError(f"Another command is at work in {folder}.") from None
    shutil.rmtree(folder)
