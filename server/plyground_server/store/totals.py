"""Keeps each pairing's totals in step with its matches, so that a fit need not read them all."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from plyground_server.ratings.totals import Pair, Totals
from plyground_server.records import Result
from plyground_server.store.models import MatchRow, PairingRow

# A match's round, first and second version, and result.
Played = tuple[int, int, int, str]

_RESULTS: dict[str | None, Result | None] = {None: None, **{r.value: r for r in Result}}


def stored_totals(session: Session, *conditions: ColumnElement[bool]) -> Totals:
    totals: Totals = Counter()
    columns = select(PairingRow.one_id, PairingRow.other_id, PairingRow.totals)
    for one, other, kinds in session.execute(columns.where(*conditions)):
        totals.update(_decoded(one, other, kinds))
    return totals


def played_matches(session: Session, *conditions: ColumnElement[bool]) -> list[Played]:
    columns = select(MatchRow.round, MatchRow.first_id, MatchRow.second_id, MatchRow.result)
    return list(session.execute(columns.where(*conditions)))


def count_pairs(matches: Iterable[Played]) -> Totals:
    """The totals of some of one tournament's matches."""
    pairs: defaultdict[tuple[int, int, int], list[Result | None]]
    pairs = defaultdict(lambda: [None, None])
    for round, first, second, result in matches:
        pairs[round, min(first, second), max(first, second)][first > second] = _RESULTS[result]
    return Counter(Pair(one, other, a, b) for (_, one, other), (a, b) in pairs.items())


def add_to_totals(session: Session, tournament_id: int, new: Sequence[Played]) -> None:
    """Call this before the matches themselves are inserted."""
    versions = {version for _, first, second, _ in new for version in (first, second)}
    nearby = played_matches(
        session,
        MatchRow.tournament_id == tournament_id,
        MatchRow.round.in_({round for round, *_ in new}),
        MatchRow.first_id.in_(versions),
        MatchRow.second_id.in_(versions),
    )
    # A match whose other half is stored already turns a half pair into a whole one.
    change = count_pairs([*nearby, *new])
    change.subtract(count_pairs(nearby))

    by_pairing: defaultdict[tuple[int, int], Totals] = defaultdict(Counter)
    for pair, difference in change.items():
        if difference:
            by_pairing[pair.one, pair.other][pair] = difference
    for (one, other), differences in by_pairing.items():
        row = session.get_one(PairingRow, (tournament_id, one, other))
        totals = _decoded(one, other, row.totals) + differences
        row.totals = [[pair.one_first, pair.other_first, n] for pair, n in totals.items()]


def _decoded(one: int, other: int, kinds: list[Any]) -> Totals:
    return Counter({Pair(one, other, _RESULTS[a], _RESULTS[b]): n for a, b, n in kinds})
