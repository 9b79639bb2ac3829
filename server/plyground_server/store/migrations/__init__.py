"""Brings a database's tables up to date, with Alembic."""

from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Session

from plyground_common.errors import HostError, Refusal
from plyground_server.store import appeal_models, rules_models  # noqa: F401  # They add tables to `Base`.
from plyground_server.store.team_models import Base
from plyground_server.store.totals import rebuild_totals

# Oldest first. Knowing them here spares most runs the import of Alembic.
REVISIONS = tuple(f"{number:04}" for number in range(1, 13))
HEAD = REVISIONS[-1]
# Not Alembic's usual name, so that another program's database is never taken for Plyground's.
VERSION_TABLE = "plyground_version"


def stored_revision(connection: sa.Connection, name: str) -> str | None:
    """The schema's revision, or None if it is empty. Refuse one that this release cannot use."""
    inspector = sa.inspect(connection)
    tables = inspector.get_table_names()
    if not tables and not inspector.get_view_names():
        return None
    if VERSION_TABLE not in tables:
        raise Refusal(f"{name} is not a Plyground database.")
    revision: str | None = connection.scalar(sa.text(f"SELECT version_num FROM {VERSION_TABLE}"))
    if revision is None or (revision == HEAD and _lacks_a_part(inspector, tables)):
        raise damaged(name, "a part of it is missing")
    if revision not in REVISIONS:
        raise Refusal(f"{name} was made by a newer Plyground. Upgrade this one to open it.")
    return revision


def _lacks_a_part(inspector: sa.Inspector, tables: list[str]) -> bool:
    return any(
        name not in tables or set(table.c.keys()) - {c["name"] for c in inspector.get_columns(name)}
        for name, table in Base.metadata.tables.items()
    )


def damaged(name: object, finding: str) -> HostError:
    return HostError(
        f"{name} is damaged ({finding}). Name another file, or restore a backup: under a new name, "
        "since a -wal file left under the old one would spoil it."
    )


def create(connection: sa.Connection) -> None:
    """Make the latest tables in an empty database, which is much quicker than every revision."""
    Base.metadata.create_all(connection, checkfirst=False)
    number = sa.Column("version_num", sa.String(32), nullable=False)  # As Alembic would make it.
    key = sa.PrimaryKeyConstraint(number, name=f"{VERSION_TABLE}_pkc")
    versions = sa.Table(VERSION_TABLE, sa.MetaData(), number, key)
    versions.create(connection)
    connection.execute(versions.insert().values(version_num=HEAD))


def upgrade(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    config.attributes["connection"] = connection
    command.upgrade(config, "head")
    with Session(connection) as session:
        rebuild_totals(session)  # So no revision needs its own copy of how they are derived.
