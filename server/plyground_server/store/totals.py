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
_UPDATE = update(PairingRow).filter_by(**{name: bindparam(f"its_{name}") for name in _KEY})
_INSERT = insert(PairingRow)

_twin = aliased(MatchRow)
_IS_TWIN = _twin.fingerprint == MatchRow.fingerprint
_IS_TWIN_HERE = _IS_TWIN & (_twin.tournament_id == MatchRow.tournament_id)


def stored_totals(session: Session, *conditions: ColumnElement[bool]) -> Totals:
    totals: Totals = Counter()
    columns = select(PairingRow.one_id, PairingRow.other_id, PairingRow.totals)
    for one, other, kinds in session.execute(columns.where(*conditions)):
        totals.update(_decoded(one, other, kinds))
    return totals


def stored_repeats(session: Session, tournament_ids: Sequence[int]) -> Repeats:
    """Of one tournament, or of all that played one game."""
    column = PairingRow.repeats_of_any if tournament_ids[1:] else PairingRow.repeats
    pairing = (PairingRow.one_id, PairingRow.other_id)
    query = select(*pairing, func.sum(column)).group_by(*pairing)
    rows = session.execute(query.where(PairingRow.tournament_id.in_(tournament_ids), column > 0))
    return Counter({(one, other): int(repeats) for one, other, repeats in rows})


def stored_utilities(session: Session, tournament_ids: Sequence[int]) -> dict[int, float]:
    """Each version's, added up."""
    utilities: defaultdict[int, float] = defaultdict(float)
    are_ours = PairingRow.tournament_id.in_(tournament_ids)
    for side in [
        (PairingRow.one_id, PairingRow.one_utility),
        (PairingRow.other_id, PairingRow.other_utility),
    ]:
        sums = select(side[0], func.sum(side[1])).where(are_ours).group_by(side[0])
        for version, utility in session.execute(sums):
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
        pairs[round, min(first, second), max(first, second)][first > second] = _RESULTS[result]
    return Counter(Pair(one, other, a, b) for (_, one, other), (a, b) in pairs.items())


def count_repeats(session: Session, *conditions: ColumnElement[bool]) -> Repeats:
    """Of some matches, those that repeat one from an earlier round of their tournament."""
    is_repeat = exists().where(_IS_TWIN_HERE, _twin.round < MatchRow.round)
    query = select(MatchRow.first_id, MatchRow.second_id).where(*conditions, _IS_RATED, is_repeat)
    return Counter((min(seats), max(seats)) for seats in session.execute(query))


def add_to_totals(
    session: Session, tournament_id: int, after_revision: int, *, in_turn: bool = False
) -> None:
    """Counts in the matches that were stored after a revision.

    With `in_turn`, those of later tournaments are stored too, but have yet to be counted.
    """
    asked = {"tournament": tournament_id, "after": after_revision}
    changes: defaultdict[tuple[int, int], _Change] = defaultdict(_Change)
    for row in session.connection().execute(_new_matches(in_turn), asked):
        first, second, result, mate, here, elsewhere, *utilities = row
        change, way = changes[min(first, second), max(first, second)], 1 if first < second else -1
        change.totals[(result, mate)[::way]] += 1
        if mate:  # A half pair has become a whole one.
            change.totals[(None, mate)[::way]] -= 1
        if result != Result.BOTH_FORFEIT:
            amounts = (here, here or elsewhere, *utilities[::way])
            change.sums = [*map(operator.add, change.sums, amounts)]

    for (one, other), change in changes.items():
        key = {"tournament_id": tournament_id, "one_id": one, "other_id": other}
        before = session.connection().execute(_PAIRING, key).first()
        kinds, sums = (before[0], before[1:]) if before else ([], [0] * len(_SUMS))
        totals = Counter({(a, b): n for a, b, n in kinds}) + change.totals
        values = dict(zip(_SUMS, map(operator.add, sums, change.sums), strict=True))
        values["totals"] = [[*results, n] for results, n in totals.items()]
        if before:
            session.connection().execute(_UPDATE, values | {f"its_{k}": v for k, v in key.items()})
        else:
            session.connection().execute(_INSERT, values | key)


def rebuild_totals(session: Session) -> None:
    session.execute(delete(PairingRow))
    for tournament_id in session.scalars(select(TournamentRow.id).order_by(TournamentRow.id)).all():
        add_to_totals(session, tournament_id, after_revision=0, in_turn=True)


@dataclass
class _Change:
    """To one pairing."""

    totals: Counter[tuple[str | None, ...]] = field(default_factory=Counter)
    sums: list[float] = field(default_factory=lambda: [0] * len(_SUMS))


@cache
def _new_matches(in_turn: bool) -> Select[*tuple[Any, ...]]:
    """Each with the result of any earlier half of its pair, and whether it is a repeat."""
    tournament, mate = MatchRow.tournament_id, aliased(MatchRow)
    # Adding 0 keeps SQLite from looking these up by revision, which would walk them all.
    is_mate = and_(
        mate.tournament_id == tournament,
        mate.round == MatchRow.round,
        mate.first_id == MatchRow.second_id,
        mate.second_id == MatchRow.first_id,
        mate.revision + 0 < MatchRow.revision,
    )
    before, after = (
        exists().where(_IS_TWIN, side(_twin.tournament_id, tournament))
        for side in (operator.lt, operator.gt)
    )
    query = select(
        MatchRow.first_id,
        MatchRow.second_id,
        MatchRow.result,
        mate.result,
        exists().where(_IS_TWIN_HERE, _twin.revision + 0 < MatchRow.revision),
        before if in_turn else before | after,
        MatchRow.first_utility,
        MatchRow.second_utility,
    ).outerjoin(mate, is_mate)
    return query.where(
        tournament == bindparam("tournament"), MatchRow.revision > bindparam("after")
    )


def _decoded(one: int, other: int, kinds: list[Any]) -> Totals:
    return Counter({Pair(one, other, _RESULTS[a], _RESULTS[b]): n for a, b, n in kinds})
