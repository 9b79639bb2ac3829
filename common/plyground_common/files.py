"""Writes a file whole, or leaves the earlier one as it was."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def replacing(path: Path, *, is_private: bool = False) -> Iterator[Path]:
    """Yield a new, empty file, which replaces `path` if the block ends without an error."""
    with draft_beside(path, is_private=is_private) as draft:
        yield draft
        flush_to_disk(draft)
        draft.replace(path)


@contextlib.contextmanager
def draft_beside(path: Path, *, is_private: bool = False) -> Iterator[Path]:
    """Yield a new, empty file in the folder of `path`, and remove it after the block."""
    draft = path.with_name(f".draft-{secrets.token_hex(8)}")
    draft.touch(0o600 if is_private else 0o666, exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
