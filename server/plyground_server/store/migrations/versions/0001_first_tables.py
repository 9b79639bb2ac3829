"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "agents",
        sa.Column("id", _INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=True),
        sa.Column("pseudonym", sa.Text(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_agents")),
        sa.UniqueConstraint("name", name=op.f("uq_agents_name")),
        sa.UniqueConstraint("token_hash", name=op.f("uq_agents_token_hash")),
    )
    op.create_table(
        "tournaments",
        sa.Column("id", _INTEGER, nullable=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("has_margins", sa.Boolean(), nullable=False),
        sa.Column("seed", sa.LargeBinary(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("revision", _INTEGER, nullable=False),
        sa.Column("enrolled_at", sa.DateTime(), nullable=True),
        sa.Column("weights", sa.JSON(), nullable=False),
        sa.Column("roster", sa.JSON(), nullable=False),
        sa.Column("matches_played", _INTEGER, nullable=False),
        sa.Column("void_attempts", _INTEGER, nullable=False),
        sa.Column("rated_revision", _INTEGER, nullable=False),
        sa.Column("rated_matches", _INTEGER, nullable=False),
        sa.Column("distinct_matches", _INTEGER, nullable=False),
        sa.Column("first_move_advantage", sa.Double(), nullable=False),
        sa.Column("circle", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tournaments")),
    )
    op.create_table(
        "versions",
        sa.Column("id", _INTEGER, nullable=False),
        sa.Column("agent_id", _INTEGER, nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("games", sa.JSON(), nullable=False),
        sa.Column("has_fixed_budget", sa.Boolean(), nullable=False),
        sa.Column("used_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["agent_id"], ["agents.id"], name=op.f("fk_versions_agent_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_versions")),
        sa.UniqueConstraint("agent_id", "label", name=op.f("uq_versions_agent_id_label")),
    )
    op.create_table(
        "entries",
        sa.Column("tournament_id", _INTEGER, nullable=False),
        sa.Column("version_id", _INTEGER, nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("is_reference", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournaments.id"], name=op.f("fk_entries_tournament_id")
        ),
        sa.ForeignKeyConstraint(
            ["version_id"], ["versions.id"], name=op.f("fk_entries_version_id")
        ),
        sa.PrimaryKeyConstraint("tournament_id", "version_id", name=op.f("pk_entries")),
    )
    op.create_table(
        "matches",
        sa.Column("id", _INTEGER, autoincrement=False, nullable=False),
        sa.Column("tournament_id", _INTEGER, nullable=False),
        sa.Column("round", _INTEGER, nullable=False),
        sa.Column("first_id", _INTEGER, nullable=False),
        sa.Column("second_id", _INTEGER, nullable=False),
        sa.Column("revision", _INTEGER, nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("first_utility", sa.Double(), nullable=False),
        sa.Column("second_utility", sa.Double(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("opening_plies", _INTEGER, nullable=False),
        sa.Column("moves", sa.JSON(), nullable=False),
        sa.Column("fingerprint", _INTEGER, nullable=False),
        sa.Column("first_cpu_seconds", sa.Double(), nullable=True),
        sa.Column("second_cpu_seconds", sa.Double(), nullable=True),
        sa.Column("first_peak_memory", _INTEGER, nullable=True),
        sa.Column("second_peak_memory", _INTEGER, nullable=True),
        sa.Column("ended_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["first_id"], ["versions.id"], name=op.f("fk_matches_first_id")),
        sa.ForeignKeyConstraint(["second_id"], ["versions.id"], name=op.f("fk_matches_second_id")),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournaments.id"], name=op.f("fk_matches_tournament_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_matches")),
        sa.UniqueConstraint(
            "tournament_id",
            "round",
            "first_id",
            "second_id",
            name=op.f("uq_matches_tournament_id_round_first_id_second_id"),
        ),
    )
    op.create_index(
        op.f("ix_matches_fingerprint_tournament_id_round"),
        "matches",
        ["fingerprint", "tournament_id", "round"],
        unique=False,
    )
    op.create_index(
        op.f("ix_matches_tournament_id_id"), "matches", ["tournament_id", "id"], unique=False
    )
    op.create_index(
        op.f("ix_matches_tournament_id_revision"),
        "matches",
        ["tournament_id", "revision"],
        unique=False,
    )
    op.create_table(
        "pairings",
        sa.Column("tournament_id", _INTEGER, nullable=False),
        sa.Column("one_id", _INTEGER, nullable=False),
        sa.Column("other_id", _INTEGER, nullable=False),
        sa.Column("totals", sa.JSON(), nullable=False),
        sa.Column("repeats", _INTEGER, nullable=False),
        sa.Column("repeats_of_any", _INTEGER, nullable=False),
        sa.Column("one_utility", sa.Double(), nullable=False),
        sa.Column("other_utility", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["one_id"], ["versions.id"], name=op.f("fk_pairings_one_id")),
        sa.ForeignKeyConstraint(["other_id"], ["versions.id"], name=op.f("fk_pairings_other_id")),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournaments.id"], name=op.f("fk_pairings_tournament_id")
        ),
        sa.PrimaryKeyConstraint("tournament_id", "one_id", "other_id", name=op.f("pk_pairings")),
    )
    op.create_table(
        "programs",
        sa.Column("version_id", _INTEGER, nullable=False),
        sa.Column("command", sa.JSON(), nullable=False),
        sa.Column("snapshot", sa.LargeBinary(), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("image", sa.Text(), nullable=False),
        sa.Column("is_unaided", sa.Boolean(), nullable=False),
        sa.Column("masked", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["version_id"], ["versions.id"], name=op.f("fk_programs_version_id")
        ),
        sa.PrimaryKeyConstraint("version_id", name=op.f("pk_programs")),
    )
    op.create_table(
        "ratings",
        sa.Column("tournament_id", _INTEGER, nullable=False),
        sa.Column("round", _INTEGER, nullable=False),
        sa.Column("version_id", _INTEGER, nullable=False),
        sa.Column("place", _INTEGER, nullable=False),
        sa.Column("elo", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=False),
        sa.Column("high", sa.Double(), nullable=False),
        sa.Column("wins", _INTEGER, nullable=False),
        sa.Column("draws", _INTEGER, nullable=False),
        sa.Column("losses", _INTEGER, nullable=False),
        sa.Column("group", _INTEGER, nullable=False),
        sa.Column("tier", _INTEGER, nullable=False),
        sa.Column("superiority", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournaments.id"], name=op.f("fk_ratings_tournament_id")
        ),
        sa.ForeignKeyConstraint(
            ["version_id"], ["versions.id"], name=op.f("fk_ratings_version_id")
        ),
        sa.PrimaryKeyConstraint("tournament_id", "round", "version_id", name=op.f("pk_ratings")),
    )
    op.create_table(
        "void_attempts",
        sa.Column("id", _INTEGER, autoincrement=False, nullable=False),
        sa.Column("tournament_id", _INTEGER, nullable=False),
        sa.Column("round", _INTEGER, nullable=False),
        sa.Column("first_id", _INTEGER, nullable=False),
        sa.Column("second_id", _INTEGER, nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["first_id"], ["versions.id"], name=op.f("fk_void_attempts_first_id")
        ),
        sa.ForeignKeyConstraint(
            ["second_id"], ["versions.id"], name=op.f("fk_void_attempts_second_id")
        ),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournaments.id"], name=op.f("fk_void_attempts_tournament_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_void_attempts")),
    )
    op.create_table(
        "logs",
        sa.Column("match_id", _INTEGER, nullable=False),
        sa.Column("seat", _INTEGER, nullable=False),
        sa.Column("output", sa.Text(), nullable=False),
        sa.Column("traceback", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["match_id"], ["matches.id"], name=op.f("fk_logs_match_id")),
        sa.PrimaryKeyConstraint("match_id", "seat", name=op.f("pk_logs")),
    )
    op.create_table(
        "submissions",
        sa.Column("tournament_id", _INTEGER, nullable=False),
        sa.Column("student", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("is_late", sa.Boolean(), nullable=False),
        sa.Column("entry", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournaments.id"], name=op.f("fk_submissions_tournament_id")
        ),
        sa.PrimaryKeyConstraint("tournament_id", "student", name=op.f("pk_submissions")),
    )
    op.create_table(
        "receipts",
        sa.Column("id", _INTEGER, autoincrement=False, nullable=False),
        sa.Column("receipt", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_receipts")),
    )
