from typing import Annotated

import typer

from plyground_app.reading.settings import DatabaseSettings
from plyground_cli.options import Rows
from plyground_cli.output import Format, show_result
from plyground_common.documents import Table

_COLUMNS = ["agent", "version", "stored", "last_used"]


def versions(
    *,
    name: Annotated[
        str, typer.Argument(help="List only this agent's versions.", show_default=False)
    ] = "",
    database: DatabaseSettings,
    format: Rows = Format.TABLE,
) -> None:
    """List agents' versions, newest first. To enter a stored one again, give it as NAME@VERSION."""
    from plyground_app.reading.sources import open_database

    with open_database(database.db) as source:
        found = source.versions(name)
    rows = [
        [f"{v.agent}@{v.version}", "stored" if v.stored else "remote", v.last_used] for v in found
    ]
    table = Table(["Version", "Code", "Last used"], rows)
    show_result(format, [table], found, columns=_COLUMNS)
