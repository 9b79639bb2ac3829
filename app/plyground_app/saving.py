"""Writes a file whole, or leaves the earlier one as it was."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from plyground_app.events import notify
from plyground_common.errors import HostError
from plyground_games import SpecError


def save(path: Path, text: str) -> None:
    with writing(path) as stream:
        print(text, file=stream)
    notify(f"Wrote {path}.")


@contextlib.contextmanager
def writing(path: Path | None, *, is_private: bool = False) -> Iterator[TextIO]:
    """Standard output, or a file that takes the place of any earlier one only once it is whole."""
    if path is None:
        yield sys.stdout
        return
    target = path.resolve()
    is_special = path.exists() and not path.is_file()  # Such as a pipe.
    draft = path if is_special else target.with_name(f".{os.getpid()}.{target.name[-100:]}")
    try:
        if target.is_file():
            with target.open("r+b") as earlier:
                if earlier.read(15) == b"SQLite format 3":
                    raise SpecError(f"{path} is a database. Name another file to write.")
        opener = partial(os.open, mode=0o600 if is_private else 0o666)
        with open(draft, "w", encoding="utf-8", newline="", opener=opener) as stream:
            yield stream
        if not is_special:
            draft.replace(target)
    except OSError as error:
        is_disks = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
        raise (HostError if is_disks else SpecError)(
            f"Cannot write {path}: {error.strerror}."
        ) from error
    finally:
        if not is_special and draft.is_file():
            draft.unlink()
