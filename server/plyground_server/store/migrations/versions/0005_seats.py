"""Gives a match any number of seats, each a row of its own.

The totals are left empty, since they are derived from the matches after every upgrade.
"""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_BATCH = 1000
_OLD_CHANCE = 2  # As a move's mover. It is now the third seat, and chance is stored as null.
_IDS = "CAST({}_id AS TEXT) || ',' || CAST({}_id AS TEXT)"
_LINEUP, _SWAPPED = _IDS.format("first", "second"), _IDS.format("second", "first")
_SEAT_COLUMNS = ("id", "utility", "cpu_seconds", "peak_memory")


def upgrade() -> None:
    _add_columns()
    _create_tables()
    for seat, (name, loss) in enumerate([("first", "0-1"), ("second", "1-0")]):
        _copy_seat(seat, name, loss)
    _rewrite_moves()
    _replace_seat_columns()
    tournaments = sa.table("tournaments", sa.column("id"), sa.column("settings", sa.JSON))
    for id, settings in op.get_bind().execute(tournaments.select()).all():
        as_they_were = settings | {"rank_by": "elo"}
        op.execute(tournaments.update().filter_by(id=id).values(settings=as_they_were))


def _add_columns() -> None:
    for name in ("tournaments", "earlier_sheets"):
        op.add_column(name, sa.Column("targets", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("versions", sa.Column("max_seats", _INTEGER, nullable=False, server_default="2"))
    op.add_column("tournaments", sa.Column("seats", _INTEGER, nullable=False, server_default="2"))
    op.add_column(
        "tournaments", sa.Column("seat_advantages", sa.JSON(), nullable=False, server_default="[]")
    )
    tournaments = sa.table(
        "tournaments",
        *map(sa.column, ("id", "first_move_advantage")),
        sa.column("seat_advantages", sa.JSON),
    )
    for id, advantage, _ in op.get_bind().execute(tournaments.select()).all():
        op.execute(tournaments.update().filter_by(id=id).values(seat_advantages=[advantage, 0.0]))
    with op.batch_alter_table("tournaments") as table:
        table.drop_column("first_move_advantage")
    for name in ("score", "utility", "utility_margin", "utility_superiority"):
        op.add_column("ratings", sa.Column(name, sa.Double(), nullable=True))
    op.execute(
        "UPDATE ratings SET score = (wins + draws / 2.0) / (wins + draws + losses) "
        "WHERE wins + draws + losses > 0"
    )
    # These ratings lack their utilities, so they are marked as due for a new fit.
    op.execute("UPDATE tournaments SET rated_revision = 0 WHERE has_margins")


def _create_tables() -> None:
    op.drop_table("pairings")
    tournament = {"tournament_id": "tournaments"}
    _create(
        "pairings",
        dict.fromkeys(("tournament_id", "one_id", "other_id"), _INTEGER),
        tournament | {"one_id": "versions", "other_id": "versions"},
        *(_column(name, _INTEGER) for name in ("wins", "draws", "losses")),
        _column("one_utility", sa.Double()),
        _column("one_counted", _INTEGER),
        _column("other_utility", sa.Double()),
        _column("other_counted", _INTEGER),
    )
    group = {"tournament_id": _INTEGER, "members": sa.Text()}
    _create("totals", group | {"matches": sa.Text()}, tournament, _column("count", _INTEGER))
    _create("repeats", group, tournament, _column("of_own", _INTEGER), _column("of_any", _INTEGER))
    _create(
        "seats",
        {"match_id": _INTEGER, "seat": _INTEGER},
        {"match_id": "matches", "version_id": "versions"},
        _column("version_id", _INTEGER),
        _column("utility", sa.Double()),
        _column("place", _INTEGER),
        _column("reason", sa.Text()),
        sa.Column("left_at", _INTEGER),
        sa.Column("cpu_seconds", sa.Double()),
        sa.Column("peak_memory", _INTEGER),
        sqlite_with_rowid=False,
    )


def _copy_seat(seat: int, name: str, loss: str) -> None:
    """A forfeit's reason goes to the loser, or in a draw on time to the seat in `detail`."""
    has_lost = f"result IN ('{loss}', '0-0')"
    by_play = "reason IN ('rules', 'move_limit')"
    is_at_fault = f"{has_lost} OR (result = '1/2-1/2' AND detail LIKE 'The {name} seat %')"
    op.execute(
        "INSERT INTO seats "
        "(match_id, seat, version_id, utility, cpu_seconds, peak_memory, place, reason, left_at) "
        f"SELECT id, {seat}, {', '.join(f'{name}_{column}' for column in _SEAT_COLUMNS)}, "
        f"CASE WHEN {has_lost} THEN 2 ELSE 1 END, "
        f"CASE WHEN {by_play} OR {is_at_fault} THEN reason ELSE 'rules' END, "
        f"CASE WHEN {has_lost} AND NOT {by_play} THEN json_array_length(moves) END FROM matches"
    )


def _rewrite_moves() -> None:
    matches = sa.table("matches", sa.column("id"), sa.column("moves", sa.JSON))
    text = sa.cast(matches.c.moves, sa.Text)
    may_have_chance = text.contains(f'",{_OLD_CHANCE},') | text.contains(f'", {_OLD_CHANCE},')
    batch = sa.select(matches.c.id, text).where(may_have_chance).order_by("id").limit(_BATCH)
    update = matches.update().where(matches.c.id == sa.bindparam("match"))
    last = 0
    while rows := op.get_bind().execute(batch.where(matches.c.id > last)).all():
        changes = [{"match": id, "moves": list(map(_move, json.loads(old)))} for id, old in rows]
        op.get_bind().execute(update, changes)
        last = rows[-1][0]


def _move(old: list[Any]) -> list[Any]:
    text, mover, *rest = old
    return [text, None if mover == _OLD_CHANCE else mover, *rest]


def _replace_seat_columns() -> None:
    members = f"CASE WHEN first_id < second_id THEN {_LINEUP} ELSE {_SWAPPED} END"
    for name, added, dropped in [
        ("matches", {"lineup": _LINEUP, "members": members}, _SEAT_COLUMNS),
        ("void_attempts", {"lineup": _LINEUP}, ("id",)),
    ]:
        for column in added:
            op.add_column(name, sa.Column(column, sa.Text()))
        op.execute(f"UPDATE {name} SET {', '.join(f'{c} = {sql}' for c, sql in added.items())}")
        with op.batch_alter_table(name) as table:
            if name == "matches":
                table.drop_constraint(op.f("uq_matches_tournament_id_round_first_id_second_id"))
                table.create_unique_constraint(
                    op.f("uq_matches_tournament_id_round_members_lineup"),
                    ["tournament_id", "round", "members", "lineup"],
                )
            for column in added:
                table.alter_column(column, nullable=False)
            for column in dropped:
                table.drop_column(f"first_{column}")
                table.drop_column(f"second_{column}")


def _column(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _create(
    name: str, key: dict[str, Any], refers_to: dict[str, str], *columns: Any, **options: Any
) -> None:
    op.create_table(
        name,
        *(_column(column, kind) for column, kind in key.items()),
        *columns,
        *(
            sa.ForeignKeyConstraint([column], [f"{table}.id"], name=op.f(f"fk_{name}_{column}"))
            for column, table in refers_to.items()
        ),
        sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}")),
        **options,
    )
