from pathlib import Path
from typing import Annotated

import typer

from plyground_app.reading.settings import DatabaseSettings


def backup(
    *,
    copy: Annotated[Path, typer.Argument(metavar="FILE", help="A new file, such as monday.db.")],
    database: DatabaseSettings,
) -> None:
    """Copy a database, even while a referee is using it."""
    from plyground_app.administration import back_up

    back_up(database.db, copy)
