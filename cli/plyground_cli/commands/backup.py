import contextlib
from pathlib import Path
from typing import Annotated

import typer

from plyground_app.display import say
from plyground_app.reading.settings import DatabaseSettings
from plyground_common.errors import HostError


def backup(
    *,
    copy: Annotated[Path, typer.Argument(metavar="FILE", help="A new file, such as monday.db.")],
    database: DatabaseSettings,
) -> None:
    """Copy a database, even while a referee is using it."""
    from plyground_server.store.database import Database

    with contextlib.closing(Database(database.db)) as opened:
        try:
            opened.back_up(copy)
        except OSError as error:
            raise HostError(f"Cannot write {copy}: {error.strerror}.") from error
    say(f"Wrote {copy}.")
