"""Keeps each pairing's totals in step with its matches, so that a fit need not read them all."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from plyground_server.ratings.totals import Pair, Repeats, Totals
from plyground_server.records import Result
from plyground_server.store.models import MatchRow, PairingRow

# A match's round, first and second version, and result.
Played = tuple[int, int, int, str]

_RESULTS: dict[str | None, Result | None] = {None: None, **{r.value: r for r in Result}}
_IS_RATED = MatchRow.result != Result.BOTH_FORFEIT
_SUMS = ("repeats", "repeats_of_any", "one_utility", "other_utility")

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
    return Counter({(one, other): repeats for one, other, repeats in rows})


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
    ours, is_new = MatchRow.tournament_id == tournament_id, MatchRow.revision > after_revision
    new = played_matches(session, ours, is_new)
    versions = {version for _, first, second, _ in new for version in (first, second)}
    nearby = (
        MatchRow.round.in_({round for round, *_ in new}),
        MatchRow.first_id.in_(versions),
        MatchRow.second_id.in_(versions),
        MatchRow.revision + 0 <= after_revision,  # Adding 0 makes SQLite find them by round.
    )
    earlier = played_matches(session, ours, *nearby) if after_revision else []
    # A match whose other half is stored already turns a half pair into a whole one.
    change = count_pairs([*earlier, *new])
    change.subtract(count_pairs(earlier))
    by_pairing: defaultdict[tuple[int, int], Totals] = defaultdict(Counter)
    for pair, difference in change.items():
        if difference:
            by_pairing[pair.one, pair.other][pair] = difference

    sums = _sums(session, tournament_id, ours & is_new, in_turn)
    for (one, other), differences in by_pairing.items():
        row = session.get_one(PairingRow, (tournament_id, one, other))
        totals = _decoded(one, other, row.totals) + differences
        row.totals = [[pair.one_first, pair.other_first, n] for pair, n in totals.items()]
        for name, amount in zip(_SUMS, sums[one, other], strict=True):
            setattr(row, name, getattr(row, name) + amount)


def rebuild_totals(session: Session) -> None:
    session.execute(update(PairingRow).values(dict.fromkeys(_SUMS, 0) | {"totals": []}))
    for tournament_id in session.scalars(select(PairingRow.tournament_id).distinct()).all():
        add_to_totals(session, tournament_id, after_revision=0, in_turn=True)


def _sums(
    session: Session, tournament_id: int, is_new: ColumnElement[bool], in_turn: bool
) -> defaultdict[tuple[int, int], list[float]]:
    """For each pairing, what some matches add to each of `_SUMS`."""
    query = select(
        MatchRow.first_id,
        MatchRow.second_id,
        exists().where(_IS_TWIN_HERE, _twin.revision + 0 < MatchRow.revision),
        exists().where(_IS_TWIN, _twin.tournament_id < tournament_id)
        | (exists().where(_IS_TWIN, _twin.tournament_id > tournament_id) & (not in_turn)),
        MatchRow.first_utility,
        MatchRow.second_utility,
    )
    sums: defaultdict[tuple[int, int], list[float]] = defaultdict(lambda: [0] * len(_SUMS))
    for first, second, here, elsewhere, *utilities in session.execute(
        query.where(is_new, _IS_RATED)
    ):
        amounts = (here, here or elsewhere, *(utilities if first < second else utilities[::-1]))
        pairing = (min(first, second), max(first, second))
        sums[pairing] = [a + b for a, b in zip(sums[pairing], amounts, strict=True)]
    return sums


def _decoded(one: int, other: int, kinds: list[Any]) -> Totals:
    return Counter({Pair(one, other, _RESULTS[a], _RESULTS[b]): n for a, b, n in kinds})
