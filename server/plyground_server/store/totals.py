"""Keeps each pairing's totals in step with its matches, so that a fit need not read them all."""

import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Select,
    and_,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)
from sqlalchemy.orm import Session, aliased

from plyground_games.outcomes import Result
from plyground_server.ratings.totals import Pair, Repeats, Totals
from plyground_server.store.models import MatchRow, PairingRow, TournamentRow

# A match's round, first and second version, and result.
Played = tuple[int, int, int, str]

_RESULTS: dict[str | None, Result | None] = {None: None, **{r.value: r for r in Result}}
_IS_RATED = MatchRow.result != Result.BOTH_FORFEIT
_SUMS = ("repeats", "repeats_of_any", "one_utility", "other_utility")
_KEY = ("tournament_id", "one_id", "other_id")

# Built once, since SQLAlchemy takes longer to build a statement than SQLite to run it.
_PAIRING = select(PairingRow.totals, *(getattr(PairingRow, name) for name in _SUMS)).filter_by(
    **{name: bindparam(name) for name in _KEY}
)
_UPDATE = update(PairingRow).filter_by(**{name: bindparam(f"key_{name}") for name in _KEY})
_INSERT = insert(PairingRow)

_twin = aliased(MatchRow)  # Another match with the same players, moves and result.
_IS_TWIN = _twin.fingerprint == MatchRow.fingerprint
_IS_TWIN_IN_TOURNAMENT = _IS_TWIN & (_twin.tournament_id == MatchRow.tournament_id)


def stored_totals(session: Session, *conditions: ColumnElement[bool]) -> Totals:
    totals: Totals = Counter()
    columns = select(PairingRow.one_id, PairingRow.other_id, PairingRow.totals)
    for one, other, kinds in session.execute(columns.where(*conditions)):
        for one_first, other_first, times in kinds:
            totals[Pair(one, other, _RESULTS[one_first], _RESULTS[other_first])] += times
    return totals


def stored_repeats(session: Session, tournament_ids: Sequence[int]) -> Repeats:
    """The repeats in one tournament, or among all the tournaments of one game."""
    column = PairingRow.repeats_of_any if len(tournament_ids) > 1 else PairingRow.repeats
    pairing = (PairingRow.one_id, PairingRow.other_id)
    query = select(*pairing, func.sum(column)).group_by(*pairing)
    rows = session.execute(query.where(PairingRow.tournament_id.in_(tournament_ids), column > 0))
    return Counter({(one, other): int(repeats) for one, other, repeats in rows})


def stored_utilities(session: Session, tournament_ids: Sequence[int]) -> dict[int, float]:
    """The sum of each version's utilities."""
    utilities: defaultdict[int, float] = defaultdict(float)
    in_scope = PairingRow.tournament_id.in_(tournament_ids)
    for version_column, utility_column in [
        (PairingRow.one_id, PairingRow.one_utility),
        (PairingRow.other_id, PairingRow.other_utility),
    ]:
        sums = select(version_column, func.sum(utility_column)).group_by(version_column)
        for version, utility in session.execute(sums.where(in_scope)):
            utilities[version] += utility
    return utilities


def played_matches(session: Session, *conditions: ColumnElement[bool]) -> list[Played]:
    columns = select(MatchRow.round, MatchRow.first_id, MatchRow.second_id, MatchRow.result)
    return list(session.execute(columns.where(*conditions)))


def count_pairs(matches: Iterable[Played]) -> Totals:
    """The totals of some of one tournament's matches."""
    pairs: defaultdict[tuple[int, int, int], list[Result | None]]
    pairs = defaultdict(lambda: [None, None])
    for round, first, second, result in matches:
        if first < second:
            pairs[round, first, second][0] = _RESULTS[result]
        else:
            pairs[round, second, first][1] = _RESULTS[result]
    return Counter(Pair(one, other, a, b) for (_, one, other), (a, b) in pairs.items())


def count_repeats(session: Session, *conditions: ColumnElement[bool]) -> Repeats:
    """Count the selected matches that repeat a match from an earlier round of their tournament."""
    is_repeat = exists().where(_IS_TWIN_IN_TOURNAMENT, _twin.round < MatchRow.round)
    query = select(MatchRow.first_id, MatchRow.second_id).where(*conditions, _IS_RATED, is_repeat)
    return Counter((min(seats), max(seats)) for seats in session.execute(query))


def add_to_totals(
    session: Session, tournament_id: int, after_revision: int, *, is_rebuilding: bool = False
) -> None:
    """Add the matches that were stored after a revision to their pairings' totals.

    While `is_rebuilding`, later tournaments' matches are stored but not yet counted, so a match is
    not taken to repeat one of those.
    """
    asked = {"tournament": tournament_id, "after": after_revision}
    changes: defaultdict[tuple[int, int], _Change] = defaultdict(_Change)
    for row in session.connection().execute(_new_matches(is_rebuilding), asked):
        first, second, result, swapped_result, repeats_here, repeats_elsewhere, *utilities = row
        if first < second:
            pair, half_pair = (result, swapped_result), (None, swapped_result)
        else:  # A pairing lists the version with the lower id first.
            pair, half_pair = (swapped_result, result), (swapped_result, None)
            utilities.reverse()
        change = changes[min(first, second), max(first, second)]
        change.totals[pair] += 1
        if swapped_result:  # The pair's other match was counted alone until now.
            change.totals[half_pair] -= 1
        if result != Result.BOTH_FORFEIT:
            amounts = (repeats_here, repeats_here or repeats_elsewhere, *utilities)
            change.sums = [*map(operator.add, change.sums, amounts)]

    for (one, other), change in changes.items():
        key = {"tournament_id": tournament_id, "one_id": one, "other_id": other}
        before = session.connection().execute(_PAIRING, key).first()
        kinds, sums = (before[0], before[1:]) if before else ([], [0] * len(_SUMS))
        totals = Counter({(a, b): n for a, b, n in kinds}) + change.totals
        values = dict(zip(_SUMS, map(operator.add, sums, change.sums), strict=True))
        values["totals"] = [[*results, n] for results, n in totals.items()]
        if before:
            session.connection().execute(_UPDATE, values | {f"key_{k}": v for k, v in key.items()})
        else:
            session.connection().execute(_INSERT, values | key)


def rebuild_totals(session: Session) -> None:
    session.execute(delete(PairingRow))
    for tournament_id in session.scalars(select(TournamentRow.id).order_by(TournamentRow.id)).all():
        add_to_totals(session, tournament_id, after_revision=0, is_rebuilding=True)


@dataclass
class _Change:
    """What new matches add to one pairing. `sums` has an amount for each of `_SUMS`."""

    totals: Counter[tuple[str | None, ...]] = field(default_factory=Counter)
    sums: list[float] = field(default_factory=lambda: [0] * len(_SUMS))


@cache
def _new_matches(is_rebuilding: bool) -> Select[*tuple[Any, ...]]:
    """Select new matches, each with its pair's earlier result and whether it is a repeat."""
    tournament, swapped = MatchRow.tournament_id, aliased(MatchRow)
    # Adding 0 keeps SQLite from looking these up by revision, which would scan them all.
    is_swapped = and_(
        swapped.tournament_id == tournament,
        swapped.round == MatchRow.round,
        swapped.first_id == MatchRow.second_id,
        swapped.second_id == MatchRow.first_id,
        swapped.revision + 0 < MatchRow.revision,
    )
    in_earlier = exists().where(_IS_TWIN, _twin.tournament_id < tournament)
    in_later = exists().where(_IS_TWIN, _twin.tournament_id > tournament)
    query = select(
        MatchRow.first_id,
        MatchRow.second_id,
        MatchRow.result,
        swapped.result,
        exists().where(_IS_TWIN_IN_TOURNAMENT, _twin.revision + 0 < MatchRow.revision),
        in_earlier if is_rebuilding else in_earlier | in_later,
        MatchRow.first_utility,
        MatchRow.second_utility,
    ).outerjoin(swapped, is_swapped)
    return query.where(
        tournament == bindparam("tournament"), MatchRow.revision > bindparam("after")
    )
