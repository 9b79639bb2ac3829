"""The files of own games that are folders or packages."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "rules_files",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["hash"], ["rules.hash"], name=op.f("fk_rules_files_hash")),
        sa.PrimaryKeyConstraint("hash", "path", name=op.f("pk_rules_files")),
    )
