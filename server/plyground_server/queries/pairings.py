"""Cross-tables, and the pairings that they are made of."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sqlalchemy import Text, cast, select, tuple_
from sqlalchemy.orm import Session

from plyground_server.queries.standings import tournaments_in_scope
from plyground_server.ratings.totals import FIRSTS_SCORE, Record
from plyground_server.results.cross_tables import CrossTable, Pairing
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.store.models import PairingRow

_VERSIONS = (PairingRow.one_id, PairingRow.other_id)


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
        query = select(*_VERSIONS, cast(PairingRow.totals, Text)).filter_by(tournament_id=id)
        if id == after[0]:
            query = query.where(tuple_(*_VERSIONS) > tuple(after[1:]))
        query = query.order_by(*_VERSIONS).execution_options(yield_per=5000)
        with session.connection().execute(query) as rows:
            for one, other, totals in rows:
                record = _record_of(totals)
                if any(record):
                    yield id, Pairing(one, other, *record)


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
