"""Keeps totals in step with the matches, so that neither a fit nor a cross-table reads them all."""

import contextlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from functools import cache, lru_cache
from importlib import import_module
from itertools import groupby, permutations
from operator import itemgetter
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Executable,
    Select,
    bindparam,
    delete,
    exists,
    func,
    select,
    tuple_,
)
from sqlalchemy.orm import Session, aliased

from plyground_games.outcomes import Outcome, Result, counted_utilities
from plyground_server.ratings.totals import Played, Repeats, Rotation, Totals
from plyground_server.records import Fixture
from plyground_server.store.derived_models import PairingRow, RepeatRow, TotalRow
from plyground_server.store.models import IS_LISTED, Base, MatchRow, SeatRow, TournamentRow

PAIRING_SUMS = (
    *("wins", "draws", "losses"),
    *("one_utility", "one_counted", "other_utility", "other_counted"),
)

_IS_RATED = MatchRow.result != Result.BOTH_FORFEIT
_twin = aliased(MatchRow)  # Another match with the same players, moves and result.
_IS_TWIN = _twin.fingerprint == MatchRow.fingerprint
_IS_TWIN_IN_TOURNAMENT = _IS_TWIN & (_twin.tournament_id == MatchRow.tournament_id)

# These are built once, since SQLAlchemy takes longer to build a statement than SQLite to run it.
_IS_NEW = (MatchRow.tournament_id == bindparam("tournament")) & (
    MatchRow.revision > bindparam("after")
)
_SEATS = (
    select(MatchRow.round, MatchRow.members, MatchRow.id)
    .add_columns(SeatRow.version_id, SeatRow.place, SeatRow.utility, SeatRow.reason)
    .join_from(MatchRow, SeatRow)
    .order_by(MatchRow.round, MatchRow.members, MatchRow.lineup, SeatRow.seat)
)
_NEW_ROTATIONS = select(MatchRow.round, MatchRow.members).where(_IS_NEW).correlate(None)
_EARLIER_IN_ROTATIONS = _SEATS.where(
    MatchRow.revision + 0 <= bindparam("after"),
    MatchRow.tournament_id == bindparam("tournament"),
    tuple_(MatchRow.round, MatchRow.members).in_(_NEW_ROTATIONS),
)
_DELETE_IF_EMPTY = delete(TotalRow).filter_by(
    count=0, **{name: bindparam(name) for name in ("tournament_id", "members", "matches")}
)


def stored_totals(session: Session, tournament_ids: Sequence[int]) -> Totals:
    totals: Totals = Counter()
    query = select(TotalRow.members, TotalRow.matches, TotalRow.count)
    rows = session.connection().execute(query.where(TotalRow.tournament_id.in_(tournament_ids)))
    for members, matches, count in rows:
        totals[Rotation(members, _matches_from(matches))] += count
    return totals


def stored_repeats(session: Session, tournament_ids: Sequence[int]) -> Repeats:
    """The repeats in one tournament, or among all the tournaments of one game."""
    column = RepeatRow.of_any if len(tournament_ids) > 1 else RepeatRow.of_own
    query = select(RepeatRow.members, func.sum(column)).group_by(RepeatRow.members)
    rows = session.execute(query.where(RepeatRow.tournament_id.in_(tournament_ids), column > 0))
    return Counter({members: int(repeats) for members, repeats in rows})


def count_matches_with(session: Session, tournament_id: int, version_ids: Set[int]) -> int:
    """Count a tournament's matches in which any of these versions had a seat."""
    query = select(TotalRow.members, TotalRow.matches, TotalRow.count)
    rows = session.connection().execute(query.filter_by(tournament_id=tournament_id))
    return sum(
        count * len(_matches_from(matches))
        for members, matches, count in rows
        if not version_ids.isdisjoint(members)
    )


def count_rotations(session: Session, *conditions: ColumnElement[bool]) -> Totals:
    """Derive the totals of some of one tournament's matches."""
    rows = session.connection().execute(_SEATS.where(*conditions))
    return Counter(Rotation.of(matches) for _, matches in _rotations(rows))


def count_repeats(session: Session, *conditions: ColumnElement[bool]) -> Repeats:
    """Count the selected matches that repeat a match from an earlier round of their tournament."""
    is_repeat = exists().where(_IS_TWIN_IN_TOURNAMENT, _twin.round < MatchRow.round)
    query = select(MatchRow.members).where(*conditions, _IS_RATED, is_repeat)
    return Counter(session.scalars(query))


def sum_by_pairing(totals: Totals) -> dict[tuple[int, int], list[float]]:
    """For each two versions that met, the lower id first, an amount for each of `PAIRING_SUMS`."""
    sums: defaultdict[tuple[int, int], list[float]] = defaultdict(lambda: [0] * len(PAIRING_SUMS))
    for (members, matches), times in totals.items():
        for match in matches:
            for one, other, column, amount in _amounts_of(match):
                sums[members[one], members[other]][column] += times * amount
    return sums


def add_to_totals(
    session: Session,
    tournament_id: int,
    after_revision: int,
    new: Iterable[tuple[Fixture, Outcome]],
) -> None:
    """Add the `new` matches, which are all that were stored after a revision, to the totals."""
    asked = {"tournament": tournament_id, "after": after_revision}
    rotations = dict(_rotations(session.connection().execute(_EARLIER_IN_ROTATIONS, asked)))
    changes: Totals = Counter()
    changes.subtract(map(Rotation.of, rotations.values()))  # As they were counted until now.
    for fixture, outcome in new:
        lineup = fixture.lineup
        matches = rotations.setdefault((fixture.round, tuple(sorted(lineup))), [])
        matches.append((lineup, outcome.places, outcome.counted_utilities))
    changes.update(map(Rotation.of, rotations.values()))
    repeats = session.connection().execute(_new_repeats(is_rebuilding=False), asked)
    _apply(session, tournament_id, changes, repeats)


@contextlib.contextmanager
def recounting(
    session: Session, tournament_id: int, groups: Collection[tuple[int, ...]]
) -> Iterator[None]:
    """Keep the totals in step with a block that deletes matches. `groups` has their members."""
    of_groups = MatchRow.members.in_(groups)
    before = count_rotations(session, MatchRow.tournament_id == tournament_id, of_groups)
    yield
    changes = count_rotations(session, MatchRow.tournament_id == tournament_id, of_groups)
    changes.subtract(before)
    _apply(session, tournament_id, changes, [])

    # A match of any tournament may have been counted as a repeat of a deleted one.
    has_repeats = select(RepeatRow.tournament_id).where(RepeatRow.members.in_(groups)).distinct()
    ids = session.scalars(has_repeats).all()
    session.execute(delete(RepeatRow).where(RepeatRow.members.in_(groups)))
    for id in ids:
        query = _new_repeats(is_rebuilding=True).where(of_groups)
        _apply(session, id, Counter(), session.execute(query, {"tournament": id, "after": 0}))


def rebuild_totals(session: Session) -> None:
    for table in (TotalRow, PairingRow, RepeatRow):
        session.execute(delete(table))
    for id in session.scalars(select(TournamentRow.id).order_by(TournamentRow.id)).all():
        totals = count_rotations(session, MatchRow.tournament_id == id)
        repeats = session.execute(_new_repeats(is_rebuilding=True), {"tournament": id, "after": 0})
        _apply(session, id, totals, repeats)


def _apply(
    session: Session, tournament_id: int, changes: Totals, new_repeats: Iterable[Any]
) -> None:
    connection, key = session.connection(), {"tournament_id": tournament_id}
    repeats = [
        {**key, "members": members, "of_own": int(is_of_own), "of_any": 1}
        for members, is_of_own in new_repeats
    ]

    def add(table: type[Base], rows: list[dict[str, Any]]) -> None:
        if rows:
            connection.execute(_adding_to(table, connection.dialect.name), rows)

    totals: list[dict[str, Any]] = [
        {**key, "members": members, "matches": _text_of(matches), "count": count}
        for (members, matches), count in changes.items()
        if count
    ]
    add(TotalRow, totals)
    if reduced := [row for row in totals if row["count"] < 0]:
        connection.execute(_DELETE_IF_EMPTY, reduced)
    pairings = [
        {**key, "one_id": one, "other_id": other, **dict(zip(PAIRING_SUMS, sums, strict=True))}
        for (one, other), sums in sum_by_pairing(changes).items()
    ]
    add(PairingRow, pairings)
    add(RepeatRow, repeats)


def _rotations(rows: Iterable[Any]) -> Iterator[tuple[object, list[Any]]]:
    """Group the rows of `_SEATS`. Yield each round and members, with matches for `Rotation.of`."""
    for key, rotation in groupby(rows, itemgetter(0, 1)):
        matches = []
        for _, seats in groupby(rotation, itemgetter(2)):
            *_, lineup, places, utilities, reasons = zip(*seats, strict=True)
            matches.append((lineup, places, counted_utilities(utilities, reasons)))
        yield key, matches


@lru_cache(maxsize=4096)  # Most matches have the same figures as many others.
def _amounts_of(match: Played) -> list[tuple[int, int, int, float]]:
    """What a match adds: two slots, the lower first, an index in `PAIRING_SUMS`, and an amount."""
    amounts: list[tuple[int, int, int, float]] = []
    for one, other, score in match.scores():
        low, high = sorted((match.slots[one], match.slots[other]))
        lows_score = score if low == match.slots[one] else 1 - score
        amounts.append((low, high, round(2 - 2 * lows_score), 1))
    for seat, other in permutations(range(len(match.slots)), 2):
        own, theirs, utility = match.slots[seat], match.slots[other], match.utilities[seat]
        if own != theirs and utility is not None:
            column = PAIRING_SUMS.index("one_utility" if own < theirs else "other_utility")
            low, high = sorted((own, theirs))
            amounts += [(low, high, column, utility), (low, high, column + 1, 1)]
    return amounts


@lru_cache(maxsize=4096)
def _text_of(matches: tuple[Played, ...]) -> str:
    # Adding 0.0 writes -0.0 as 0.0, so that equal rotations have equal texts.
    plain = [(*m[:2], [None if u is None else u + 0.0 for u in m.utilities]) for m in matches]
    return json.dumps(plain, separators=(",", ":"))


@lru_cache(maxsize=4096)
def _matches_from(text: str) -> tuple[Played, ...]:
    return tuple(Played(*map(tuple, match)) for match in json.loads(text))


@cache
def _adding_to(table: type[Base], dialect: str) -> Executable:
    """Insert a row, or if its key is there already, add its other columns to that row's."""
    insert: Any = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    columns = table.__table__.c
    sums = {c.name: c + insert.excluded[c.name] for c in columns if not c.primary_key}
    keys = [column for column in columns if column.primary_key]
    statement: Executable = insert.on_conflict_do_update(index_elements=keys, set_=sums)
    return statement


@cache
def _new_repeats(*, is_rebuilding: bool) -> Select[*tuple[Any, ...]]:
    """Select the new matches that are repeats, each with whether of its own tournament's.

    While `is_rebuilding`, later tournaments' matches are stored but not yet counted, so a match is
    not taken to repeat one of those.
    """
    # Adding 0 keeps SQLite from looking these up by revision, which would scan them all.
    of_own = exists().where(_IS_TWIN_IN_TOURNAMENT, _twin.revision + 0 < MatchRow.revision)
    is_rated_twin = _IS_TWIN & (TournamentRow.id == _twin.tournament_id) & IS_LISTED
    of_other = exists().where(is_rated_twin, _twin.tournament_id < MatchRow.tournament_id)
    of_later = exists().where(is_rated_twin, _twin.tournament_id > MatchRow.tournament_id)
    is_repeat = of_own | of_other if is_rebuilding else of_own | of_other | of_later
    return select(MatchRow.members, of_own).where(_IS_NEW, _IS_RATED, is_repeat)
