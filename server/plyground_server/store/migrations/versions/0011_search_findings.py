"""The search that a class is held to, and what the check of each version found."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    for table in ("tournaments", "earlier_sheets"):
        op.add_column(table, sa.Column("search", sa.Text(), nullable=False, server_default=""))
        op.add_column(
            table,
            sa.Column("has_strict_ties", sa.Boolean(), nullable=False, server_default=sa.false()),
        )
    op.create_table(
        "search_findings",
        sa.Column("tournament_id", _INTEGER, sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("search", sa.Text(), primary_key=True),
        sa.Column("has_strict_ties", sa.Boolean(), primary_key=True),
        sa.Column("version_id", _INTEGER, sa.ForeignKey("versions.id"), primary_key=True),
        sa.Column("appeal_id", _INTEGER, primary_key=True, autoincrement=False),
        sa.Column("finding", sa.JSON(), nullable=False),
    )
