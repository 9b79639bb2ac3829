"""Removes the database of a command that made it, and then failed before it had a tournament."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from plyground_app.hosting.settings import HostSettings
from plyground_common.errors import NotFound, PlygroundError
from plyground_server.store import tournaments
from plyground_server.store.database import Database


@contextlib.contextmanager
def removed_if_unused(hosting: HostSettings) -> Iterator[None]:
    """With a port, the file is kept, since remote agents may have registered their names in it."""
    file = Path(os.path.expanduser(hosting.db))  # noqa: PTH111  # Path's raises at "~typo".
    is_new = not os.path.lexists(file) and hosting.port is None
    try:
        yield
    except PlygroundError:
        if is_new and os.path.isfile(file):  # noqa: PTH113  # Path's raises at a long name.
            with contextlib.suppress(PlygroundError, OSError):
                _remove_if_unused(file)
        raise


def _remove_if_unused(file: Path) -> None:
    """The exclusive lock shows that no other referee has taken the file meanwhile."""
    with contextlib.closing(Database(str(file), exclusive=True)) as database:
        with database.reading() as session, contextlib.suppress(NotFound):
            tournaments.last_id(session)
            return
        for suffix in ("", "-wal", "-shm", "-journal", ".lock"):
            Path(f"{file}{suffix}").unlink(missing_ok=True)
