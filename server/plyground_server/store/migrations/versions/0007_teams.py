"""People, teams, uploads and challenges. Each agent's token becomes that of its owner."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "people",
        sa.Column("id", _INTEGER, primary_key=True),
        sa.Column("token_hash", sa.Text(), nullable=False, unique=True),
        sa.Column("salt", sa.Text(), nullable=False),
        sa.Column("student", sa.Text(), unique=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("agent_id", _INTEGER, sa.ForeignKey("agents.id"), index=True),
        sa.Column("is_owner", sa.Boolean(), nullable=False),
    )
    op.execute(
        "INSERT INTO people (token_hash, salt, name, agent_id, is_owner) "
        "SELECT token_hash, '', '', id, TRUE FROM agents WHERE token_hash IS NOT NULL ORDER BY id"
    )
    with op.batch_alter_table("agents") as agents:
        agents.drop_constraint(op.f("uq_agents_token_hash"))
        agents.drop_column("token_hash")
    with op.batch_alter_table("tournaments") as tournaments:
        tournaments.add_column(sa.Column("challenger_id", _INTEGER))
        key = op.f("fk_tournaments_challenger_id")
        tournaments.create_foreign_key(key, "agents", ["challenger_id"], ["id"])
        tournaments.create_index(op.f("ix_tournaments_challenger_id"), ["challenger_id"])
    op.add_column(
        "submissions", sa.Column("members", sa.JSON(), nullable=False, server_default="{}")
    )
    op.create_table(
        "uploads",
        sa.Column("id", _INTEGER, primary_key=True),
        sa.Column("agent_id", _INTEGER, sa.ForeignKey("agents.id"), nullable=False, index=True),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column("size", _INTEGER, nullable=False),
        sa.Column("built_size", _INTEGER, nullable=False),
        sa.Column("state", sa.Text(), nullable=False, index=True),
        sa.Column("version_id", _INTEGER, sa.ForeignKey("versions.id")),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("report", sa.Text(), nullable=False),
    )
    op.create_table(
        "upload_files",
        sa.Column("upload_id", _INTEGER, sa.ForeignKey("uploads.id"), primary_key=True),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "teams",
        sa.Column("agent_id", _INTEGER, sa.ForeignKey("agents.id"), primary_key=True),
        sa.Column("upload_id", _INTEGER, sa.ForeignKey("uploads.id")),
        sa.Column("invitation_hash", sa.Text(), unique=True),
        sa.Column("deadline", sa.DateTime()),
        sa.Column("uploads_per_day", _INTEGER),
        sa.Column("team_disk", _INTEGER),
    )
    op.create_table(
        "places",
        sa.Column("tournament_id", _INTEGER, sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("agent_id", _INTEGER, sa.ForeignKey("agents.id"), primary_key=True),
        sa.Column("hour", sa.DateTime(), primary_key=True),
        sa.Column("place", _INTEGER, nullable=False),
    )
