"""Appeals, the totals before and after each, and the matches that they made void."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "appeals",
        sa.Column("id", _INTEGER, primary_key=True),
        sa.Column(
            "tournament_id", _INTEGER, sa.ForeignKey("tournaments.id"), nullable=False, index=True
        ),
        sa.Column("sheet", _INTEGER, nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("points", sa.Double()),
        sa.Column("out_of", sa.Double()),
        sa.Column("percent", sa.Double()),
        sa.Column("match_id", _INTEGER),
        sa.Column("withdrawn_id", _INTEGER),
        sa.Column("version_id", _INTEGER, sa.ForeignKey("versions.id")),
        sa.Column("submitted_version_id", _INTEGER, sa.ForeignKey("versions.id")),
        sa.Column("entry", sa.Text(), nullable=False),
        sa.Column("notes", sa.JSON(), nullable=False),
    )
    op.create_table(
        "appeal_totals",
        sa.Column("appeal_id", _INTEGER, sa.ForeignKey("appeals.id"), primary_key=True),
        sa.Column("student", sa.Text(), primary_key=True),
        sa.Column("before", sa.Double()),
        sa.Column("after", sa.Double(), nullable=False),
    )
    op.create_table(
        "voided_matches",
        sa.Column("id", _INTEGER, sa.ForeignKey("void_attempts.id"), primary_key=True),
        sa.Column("appeal_id", _INTEGER, sa.ForeignKey("appeals.id"), nullable=False, index=True),
        sa.Column("match", sa.JSON(), nullable=False),
        sa.Column("seats", sa.JSON(), nullable=False),
        sa.Column("logs", sa.JSON(), nullable=False),
    )
