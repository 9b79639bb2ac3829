import contextlib
from pathlib import Path
from typing import Annotated

import typer

from plyground_cli.options import DEFAULT_DB, Db
from plyground_cli.output import say
from plyground_server.errors import HostError


def backup(
    copy: Annotated[Path, typer.Argument(metavar="FILE", help="A new file, such as monday.db.")],
    db: Db = DEFAULT_DB,
) -> None:
    """Copy a database, even while a referee is using it."""
    from plyground_server.store.database import Database

    with contextlib.closing(Database(db)) as database:
        try:
            database.back_up(copy)
        except OSError as error:
            raise HostError(f"Cannot write {copy}: {error.strerror}.") from error
    say(f"Wrote {copy}.")
