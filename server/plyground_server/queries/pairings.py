"""Cross-tables, and the pairings that they are made of."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from sqlalchemy import Text, and_, cast, or_, select, tuple_
from sqlalchemy.orm import Session

from plyground_server.queries.standings import tournaments_in_scope
from plyground_server.ratings.totals import FIRSTS_SCORE, Record
from plyground_server.results.cross_tables import CrossTable, Pairing
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.store.models import PairingRow

_VERSIONS = (PairingRow.one_id, PairingRow.other_id)
_SELECT = select(*_VERSIONS, cast(PairingRow.totals, Text))


def read_cross_table(session: Session, board: Leaderboard) -> CrossTable:
    ids = tournaments_in_scope(session, *board.scope)
    return CrossTable.from_pairings(board.standings, (p for _, p in read_pairings(session, ids)))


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
            for one, other, totals in rows:
                record = _record_of(totals)
                if any(record):
                    yield id, Pairing(one, other, *record)


def records_between(
    session: Session, tournament_id: int, ones: Collection[int], others: Collection[int]
) -> dict[tuple[int, int], Record]:
    """A block of a cross-table, by the ids of a version and its opponent."""
    either_way = or_(
        and_(PairingRow.one_id.in_(ones), PairingRow.other_id.in_(others)),
        and_(PairingRow.one_id.in_(others), PairingRow.other_id.in_(ones)),
    )
    query = _SELECT.filter_by(tournament_id=tournament_id).where(either_way)
    records = {}
    for one, other, totals in session.execute(query):
        record = _record_of(totals)
        if any(record):
            records[one, other], records[other, one] = record, Record(*reversed(record))
    return records


@lru_cache(maxsize=4096)  # Most pairings share their totals with many others.
def _record_of(totals: str) -> Record:
    """The record of the version `one`, from the JSON text of `PairingRow.totals`."""
    scores = Counter[float]()
    for as_first, as_second, times in json.loads(totals):
        if as_first in FIRSTS_SCORE:
            scores[FIRSTS_SCORE[as_first]] += times
        if as_second in FIRSTS_SCORE:
            scores[1 - FIRSTS_SCORE[as_second]] += times
    return Record(scores[1], scores[0.5], scores[0])
