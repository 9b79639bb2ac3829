"""Each version's record by seat, beside its current rating."""

from collections import defaultdict

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

# An ending is 0 for a win, 1 for a draw and 2 for a loss. A match with no first place is not rated.
_COUNTS = """
SELECT tournaments.id, own.version_id, own.seat,
    CASE WHEN own.place > 1 THEN 2 WHEN firsts.number > 1 THEN 1 ELSE 0 END AS ending, count(*)
FROM seats AS own
JOIN (SELECT match_id, count(*) AS number FROM seats WHERE place = 1 GROUP BY match_id) AS firsts
    ON firsts.match_id = own.match_id
JOIN matches ON matches.id = own.match_id
JOIN tournaments ON tournaments.id = matches.tournament_id
WHERE matches.revision <= tournaments.rated_revision
GROUP BY tournaments.id, own.version_id, own.seat, ending
"""
_CURRENT = """
SELECT tournaments.id, ratings.round, ratings.version_id, tournaments.seats
FROM ratings
JOIN tournaments ON tournaments.id = ratings.tournament_id
JOIN (SELECT tournament_id, max(round) AS round FROM ratings GROUP BY tournament_id) AS latest
    ON latest.tournament_id = ratings.tournament_id AND latest.round = ratings.round
"""


def upgrade() -> None:
    op.add_column("ratings", sa.Column("by_seat", sa.JSON(), nullable=False, server_default="[]"))
    connection = op.get_bind()
    records: defaultdict[tuple[int, int, int], list[int]] = defaultdict(lambda: [0, 0, 0])
    for tournament, version, seat, ending, count in connection.execute(sa.text(_COUNTS)):
        records[tournament, version, seat][ending] = count

    key = ("tournament_id", "round", "version_id")
    ratings = sa.table("ratings", *map(sa.column, key), sa.column("by_seat", sa.JSON))
    for tournament, round, version, seats in connection.execute(sa.text(_CURRENT)).all():
        by_seat = [records[tournament, version, seat] for seat in range(seats)]
        row = ratings.update().filter_by(tournament_id=tournament, round=round, version_id=version)
        connection.execute(row.values(by_seat=by_seat))
