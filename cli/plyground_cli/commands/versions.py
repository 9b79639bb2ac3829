from typing import Annotated

import typer

from plyground_app.reading.settings import DatabaseSettings
from plyground_cli.options import Rows
from plyground_cli.output import Format, show_csv, show_json, show_table

_COLUMNS = ["agent", "version", "stored", "last_used"]


def versions(
    *,
    name: Annotated[str, typer.Argument(help="Only this agent's.", show_default=False)] = "",
    database: DatabaseSettings,
    format: Rows = Format.TABLE,
) -> None:
    """List agents' versions, newest first. NAME@VERSION enters a stored one again."""
    from plyground_app.reading.sources import open_database
    from plyground_server.identity import composed
    from plyground_server.store.agents import version_rows

    with open_database(database.db) as source:
        records = [
            {
                "agent": row.agent.name,
                "version": row.label,
                "stored": row.version().is_local,
                "last_used": row.used_at.isoformat(timespec="seconds"),
            }
            for row in sorted(version_rows(source.session, composed(name)), key=lambda r: -r.id)
        ]
    if format is Format.JSON:
        show_json(records)
    elif format is Format.CSV:
        show_csv(_COLUMNS, records)
    else:
        rows = [
            [f"{r['agent']}@{r['version']}", "stored" if r["stored"] else "remote", r["last_used"]]
            for r in records
        ]
        show_table(["Version", "Code", "Last used"], rows)
