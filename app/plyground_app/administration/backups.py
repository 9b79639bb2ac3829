"""Copies a database while it is in use."""

import contextlib
from pathlib import Path

from plyground_app.events import notify
from plyground_common.errors import HostError


def back_up(db: str, copy: Path) -> None:
    from plyground_server.store.database import Database

    with contextlib.closing(Database(db)) as database:
        try:
            database.back_up(copy)
        except OSError as error:
            raise HostError(f"Cannot write {copy}: {error.strerror}.") from error
    notify(f"Wrote {copy}.")
