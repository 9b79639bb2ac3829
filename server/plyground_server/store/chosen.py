"""The groups that schedules chose from results, and the results that they were chosen from."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from sqlalchemy import func, insert, select, update
from sqlalchemy.orm import Session

from plyground_games.outcomes import Outcome, Reason, SeatOutcome
from plyground_server.identity import Version
from plyground_server.records import ChosenGroup, Fixture, StoredResult
from plyground_server.store.models import ChosenGroupRow, MatchRow, SeatRow, TournamentRow


class StoredGroup(NamedTuple):
    round: int
    lineup: tuple[int, ...]
    seconds: float


def add_groups(session: Session, tournament_id: int, groups: Sequence[ChosenGroup]) -> None:
    last = select(func.max(ChosenGroupRow.number)).filter_by(tournament_id=tournament_id)
    rows = [
        {"tournament_id": tournament_id, "number": number}
        | StoredGroup(group.round, group.lineup, group.seconds)._asdict()
        for number, group in enumerate(groups, (session.scalar(last) or 0) + 1)
    ]
    session.connection().execute(insert(ChosenGroupRow), rows)
    changed = update(TournamentRow).filter_by(id=tournament_id)
    session.connection().execute(changed.values(revision=TournamentRow.revision + 1))


def stored_groups(session: Session, tournament_id: int) -> list[StoredGroup]:
    query = select(ChosenGroupRow.round, ChosenGroupRow.lineup, ChosenGroupRow.seconds)
    query = query.filter_by(tournament_id=tournament_id).order_by(ChosenGroupRow.number)
    return list(map(StoredGroup._make, session.execute(query)))


def stored_results(
    session: Session, tournament_id: int, versions: Mapping[int, Version]
) -> Iterator[StoredResult]:
    """A tournament's matches without their moves, in the order in which they were stored."""
    query = select(MatchRow.revision, MatchRow.round, MatchRow.fingerprint, SeatRow.version_id)
    query = query.add_columns(SeatRow.utility, SeatRow.place, SeatRow.reason, SeatRow.left_at)
    query = query.join_from(MatchRow, SeatRow).where(MatchRow.tournament_id == tournament_id)
    rows = session.connection().execute(query.order_by(MatchRow.revision, SeatRow.seat))
    for (_, round, fingerprint), group in groupby(rows, itemgetter(0, 1, 2)):
        seats = list(group)
        fixture = Fixture(round, tuple(versions[seat.version_id] for seat in seats))
        ends = (SeatOutcome(s.utility, s.place, Reason(s.reason), s.left_at) for s in seats)
        yield StoredResult(fixture, Outcome(tuple(ends)), fingerprint)
