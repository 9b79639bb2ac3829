"""Writes the files that a user asks for, and explains why one cannot be written."""

import contextlib
import errno
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from plyground_app.events import notify
from plyground_common.csv_files import write_csv
from plyground_common.errors import HostError, SpecError
from plyground_common.files import draft_beside

_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


def save(path: Path, text: str) -> None:
    with writing(path) as stream:
        stream.write(f"{text}\n")
    notify(f"Wrote {path}.")


def save_sheet(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """Write CSV about students, for a spreadsheet. Only this user may read the file."""
    with writing(path, is_private=True) as stream:
        stream.write("\ufeff")  # Without a byte-order mark, Excel misreads the accents in names.
        write_csv(rows, stream)
    notify(f"Wrote {path}.")


@contextlib.contextmanager
def writing(path: Path, *, is_private: bool = False) -> Iterator[TextIO]:
    """Like `writing_bytes`, for text in UTF-8."""
    with (
        writing_bytes(path, is_private=is_private) as file,
        io.TextIOWrapper(file, encoding="utf-8", newline="") as stream,
    ):
        yield stream


@contextlib.contextmanager
def writing_bytes(path: Path, *, is_private: bool = False) -> Iterator[BinaryIO]:
    """Yield a stream to a new file, which replaces any earlier file only once it is complete."""
    try:
        if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
            with path.open("wb") as stream:
                yield stream
            return
        _refuse_database(path)
        # Unlike `files.replacing`, this does not wait for the disk: a class has many files.
        with draft_beside(path.resolve(), is_private=is_private) as draft:
            with draft.open("wb") as stream:
                yield stream
            draft.replace(path.resolve())
    except OSError as error:
        kind = HostError if error.errno in _DISK_ERRORS else SpecError
        raise kind(f"Cannot write {path}: {error.strerror}.") from error


def make_private_folder(folder: Path) -> None:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SpecError(f"Cannot make the folder {folder}: {error.strerror}.") from None


def _refuse_database(path: Path) -> None:
    # Opening the file for writing also refuses one that is read-only.
    with contextlib.suppress(FileNotFoundError), path.open("r+b") as file:
        if file.read(15) == b"SQLite format 3":
            raise SpecError(f"{path} is a database. Name another file to write.")
