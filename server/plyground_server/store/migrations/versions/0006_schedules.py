"""Schedules that choose their groups: the groups, each entry's seed, and how sure a place is."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_NEW_SETTINGS = {"schedule": "round-robin"} | dict.fromkeys(
    ("time_budget", "focus", "seeding", "top")
)


def upgrade() -> None:
    op.add_column("entries", sa.Column("seed", _INTEGER, nullable=True))
    for name in ("best_place", "worst_place", "utility_best_place", "utility_worst_place"):
        op.add_column("ratings", sa.Column(name, _INTEGER, nullable=True))
    op.create_table(
        "chosen_groups",
        sa.Column("tournament_id", _INTEGER, nullable=False),
        sa.Column("number", _INTEGER, nullable=False),
        sa.Column("round", _INTEGER, nullable=False),
        sa.Column("lineup", sa.Text(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournaments.id"], name=op.f("fk_chosen_groups_tournament_id")
        ),
        sa.PrimaryKeyConstraint("tournament_id", "number", name=op.f("pk_chosen_groups")),
    )
    tournaments = sa.table("tournaments", sa.column("id"), sa.column("settings", sa.JSON))
    for id, settings in op.get_bind().execute(tournaments.select()).all():
        op.execute(tournaments.update().filter_by(id=id).values(settings=settings | _NEW_SETTINGS))
