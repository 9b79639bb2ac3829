"""Cross-tables, and the pairings that they are made of."""

from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import and_, or_, select, tuple_
from sqlalchemy.orm import Session

from plyground_server.queries.standings import tournaments_in_scope
from plyground_server.results.cross_tables import CrossTable, Pairing, Tally
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.store.derived_models import PairingRow
from plyground_server.store.totals import PAIRING_SUMS

_VERSIONS = (PairingRow.one_id, PairingRow.other_id)
_SELECT = select(*_VERSIONS, *(getattr(PairingRow, name) for name in PAIRING_SUMS)).where(
    PairingRow.wins + PairingRow.draws + PairingRow.losses > 0
)


def read_cross_table(session: Session, board: Leaderboard) -> CrossTable:
    ids = tournaments_in_scope(session, *board.scope)
    return CrossTable.from_pairings(board, (p for _, p in read_pairings(session, ids)))


def read_pairings(
    session: Session, tournament_ids: Sequence[int], after: Sequence[int] = (0, 0, 0)
) -> Iterator[tuple[int, Pairing]]:
    """Each pairing that has a rated match, with its tournament's id.

    They are sorted by the ids of the tournament, the version and the opponent, and start `after`
    those three.
    """
    for id in tournament_ids:
        if id < after[0]:
            continue
        query = _SELECT.filter_by(tournament_id=id)
        if id == after[0]:
            query = query.where(tuple_(*_VERSIONS) > tuple(after[1:]))
        query = query.order_by(*_VERSIONS).execution_options(yield_per=5000)
        with session.connection().execute(query) as rows:
            for row in rows:
                yield id, Pairing(*row)


def tallies_between(
    session: Session, tournament_id: int, ones: Collection[int], others: Collection[int]
) -> dict[tuple[int, int], Tally]:
    """A block of a cross-table, by the ids of a version and its opponent."""
    either_way = or_(
        and_(PairingRow.one_id.in_(ones), PairingRow.other_id.in_(others)),
        and_(PairingRow.one_id.in_(others), PairingRow.other_id.in_(ones)),
    )
    query = _SELECT.filter_by(tournament_id=tournament_id).where(either_way)
    tallies = {}
    for one, other, *sums in session.execute(query):
        tallies[one, other], tallies[other, one] = Pairing(one, other, *sums).tallies()
    return tallies
