"""Stored matches."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, and_, func, or_, select
from sqlalchemy.orm import Session

from plyground.v1 import match_pb2
from plyground.v1 import results_pb2 as pb
from plyground_common.errors import Denied, NotFound, unknown
from plyground_games import Mover
from plyground_games.outcomes import Outcome, PlayedMove, Reason, Result, SearchReport
from plyground_server.identity import Version, begins, composed, shown_names
from plyground_server.limits import check_length
from plyground_server.messages import SEATS, move_message, outcome_message
from plyground_server.queries.paging import fill_page, page_bounds
from plyground_server.results.matches import SEAT_NAMES, Match, SeatLog, Usage
from plyground_server.store import tournaments
from plyground_server.store.models import (
    LogRow,
    MatchRow,
    TournamentRow,
    VersionRow,
    VoidAttemptRow,
)
from plyground_server.store.tournaments import Entry

_LOSSES = [(winner, Result.BOTH_FORFEIT) for winner in (Result.SECOND_WINS, Result.FIRST_WINS)]


class MatchFilter(NamedTuple):
    """Versions are given by id, and 0 stands for any."""

    version: int = 0
    opponent: int = 0
    forfeit: Reason | None = None  # Keeps those that the version lost for this reason.

    def conditions(self) -> list[ColumnElement[bool]]:
        versions = filter(None, (self.version, self.opponent))
        wanted = [or_(MatchRow.first_id == id, MatchRow.second_id == id) for id in versions]
        if self.forfeit:
            wanted.append(MatchRow.reason == self.forfeit)
            wanted += [lost_by(self.version)] if self.version else []
        return wanted


def lost_by(version: int) -> ColumnElement[bool]:
    return or_(
        and_(MatchRow.first_id == version, MatchRow.result.in_(_LOSSES[Mover.FIRST])),
        and_(MatchRow.second_id == version, MatchRow.result.in_(_LOSSES[Mover.SECOND])),
    )


def get_match(session: Session, request: pb.GetMatchRequest) -> pb.GetMatchResponse:
    row = find_match(session, request.id)
    tournament = tournaments.find(session, row.tournament_id)
    return pb.GetMatchResponse(match=_message(row, tournament, _entries(session, tournament)))


def get_match_logs(
    session: Session, request: pb.GetMatchLogsRequest, *, only_of: str | None = None
) -> pb.GetMatchLogsResponse:
    """`only_of` names a remote agent, which may read its own seat's log and no other."""
    row = find_match(session, request.id)
    versions = [session.get_one(VersionRow, id).version() for id in (row.first_id, row.second_id)]
    readable = [only_of is None or (v.agent == only_of and not v.is_local) for v in versions]
    if not any(readable):
        raise Denied(f"{only_of} did not play match {row.id}, so its logs are not for it to read.")
    logs = session.scalars(select(LogRow).filter_by(match_id=row.id).order_by(LogRow.seat))
    return pb.GetMatchLogsResponse(
        logs=[
            pb.SeatLog(seat=SEATS[Mover(log.seat)], output=log.output, traceback=log.traceback)
            for log in logs
            if readable[log.seat]
        ]
    )


def find_match(session: Session, match_id: int) -> MatchRow:
    row = session.get(MatchRow, match_id)
    if row is None:
        void = session.get(VoidAttemptRow, match_id)
        because = f" {_explain_void(session, void)}" if void else ""
        raise NotFound(f"There is no match {match_id}.{because}")
    return row


def _explain_void(session: Session, void: VoidAttemptRow) -> str:
    """The stored cause may name an agent, or quote what it printed."""
    entries = _entries(session, tournaments.find(session, void.tournament_id))
    if entries[void.first_id].has_pseudonym or entries[void.second_id].has_pseudonym:
        return "That attempt was void."
    return f"That attempt was void. {void.cause}"


def list_matches(session: Session, request: pb.ListMatchesRequest) -> pb.ListMatchesResponse:
    size, after = page_bounds(request.page_size, request.page_token)
    tournament = tournaments.find(session, request.tournament_id)
    query = select(MatchRow).where(MatchRow.id > after).order_by(MatchRow.id)
    if request.agent:
        check_length("An agent's name", request.agent)
        versions = [entry.version for entry in tournaments.entries(session, tournament.id)]
        ids = _ids_called(composed(request.agent), versions)
        query = query.where(or_(MatchRow.first_id.in_(ids), MatchRow.second_id.in_(ids)))
    matches, last = page_of_matches(session, tournament, query, size)
    return pb.ListMatchesResponse(matches=matches, next_page_token=str(last.id) if last else "")


def _ids_called(typed: str, versions: Collection[Version]) -> list[int]:
    name, _, label = typed.partition("@")
    if not (its := [version for version in versions if version.agent == name]):
        raise NotFound(str(unknown("agent", name, sorted({v.agent for v in versions}))))
    fitting = [v for v in its if v.label == label] or [v for v in its if begins(v.label, label)]
    if not fitting:
        raise NotFound(str(unknown("version", label, [version.label for version in its])))
    return [version.id for version in fitting]


def browse_matches(
    session: Session, tournament_id: int, wanted: MatchFilter, skip: int, size: int
) -> tuple[list[match_pb2.Match], int]:
    """Some of those that are wanted, the latest first, and how many there are in all."""
    tournament = tournaments.find(session, tournament_id)
    conditions = [MatchRow.tournament_id == tournament.id, *wanted.conditions()]
    total = tournament.matches_played
    if any(wanted):
        total = session.scalar(select(func.count()).where(*conditions)) or 0
    query = select(MatchRow).where(*conditions).order_by(MatchRow.revision.desc())
    rows, entries = session.scalars(query.offset(skip).limit(size)), _entries(session, tournament)
    return [_message(row, tournament, entries) for row in rows], total


def matches_by_id(
    session: Session, tournament_id: int, ids: Sequence[int]
) -> list[match_pb2.Match]:
    tournament = tournaments.find(session, tournament_id)
    rows = {row.id: row for row in session.scalars(select(MatchRow).where(MatchRow.id.in_(ids)))}
    seated = {id for row in rows.values() for id in (row.first_id, row.second_id)}
    entries = {e.version.id: e for e in tournaments.entries(session, tournament.id, only=seated)}
    return [_message(rows[id], tournament, entries) for id in ids]


def page_of_matches(
    session: Session, tournament: TournamentRow, query: Select[MatchRow], size: int
) -> tuple[list[match_pb2.Match], MatchRow | None]:
    """The page, and its last row if more follow."""
    entries = _entries(session, tournament)
    rows = session.scalars(query.filter_by(tournament_id=tournament.id).limit(size + 1)).all()
    matches = fill_page(_message(row, tournament, entries) for row in rows[:size])
    return matches, rows[len(matches) - 1] if len(matches) < len(rows) else None


def _entries(session: Session, tournament: TournamentRow) -> dict[int, Entry]:
    return {entry.version.id: entry for entry in tournaments.entries(session, tournament.id)}


def _outcome(row: MatchRow, seated: tuple[Entry, Entry]) -> Outcome:
    """The stored detail of an illegal move quotes it, which could undo a pseudonym."""
    utilities = (row.first_utility, row.second_utility)
    outcome = Outcome(Result(row.result), Reason(row.reason), utilities, row.detail)
    for seat in outcome.forfeiters:
        if outcome.reason is Reason.ILLEGAL_MOVE and seated[seat].has_pseudonym:
            return replace(outcome, detail=f"The {seat.name.lower()} seat played an illegal move.")
    return outcome


def _message(
    row: MatchRow, tournament: TournamentRow, entries: dict[int, Entry]
) -> match_pb2.Match:
    seated = (entries[row.first_id], entries[row.second_id])
    first, second = (entry.version for entry in seated)
    return match_pb2.Match(
        id=row.id,
        tournament_id=tournament.id,
        round=row.round,
        game=tournament.game,
        first=first.agent,
        first_version=first.label,
        second=second.agent,
        second_version=second.label,
        outcome=outcome_message(_outcome(row, seated)),
        moves=[
            move_message(PlayedMove(text, Mover(mover), seconds, report and SearchReport(*report)))
            for text, mover, seconds, report in row.moves
        ],
        opening_plies=row.opening_plies,
        first_usage=_usage(row, Mover.FIRST, row.first_cpu_seconds, row.first_peak_memory),
        second_usage=_usage(row, Mover.SECOND, row.second_cpu_seconds, row.second_peak_memory),
    )


def _usage(row: MatchRow, seat: Mover, cpu: float | None, memory: int | None) -> match_pb2.Usage:
    seconds = sum(seconds for _, mover, seconds, _ in row.moves if mover == seat)
    return match_pb2.Usage(seconds=seconds, cpu_seconds=cpu, peak_memory_bytes=memory)


def read_match(session: Session, match_id: int) -> Match:
    row = find_match(session, match_id)
    return _MatchBuilder(session, tournaments.find(session, row.tournament_id)).build(row)


def read_logs(session: Session, match_id: int, *, only_of: str | None = None) -> list[SeatLog]:
    """Read a match's logs. `only_of` names a remote agent, which may read only its own."""
    row = find_match(session, match_id)
    versions = [session.get_one(VersionRow, id).version() for id in (row.first_id, row.second_id)]
    readable = [only_of is None or (v.agent == only_of and not v.is_local) for v in versions]
    if not any(readable):
        raise Denied(f"{only_of} did not play match {row.id}, so its logs are not for it to read.")
    logs = session.scalars(select(LogRow).filter_by(match_id=row.id).order_by(LogRow.seat))
    return [
        SeatLog(SEAT_NAMES[Mover(log.seat)], log.output, log.traceback)
        for log in logs
        if readable[log.seat]
    ]


def read_matches(
    session: Session,
    tournament_id: int = 0,
    agent: str = "",
    *,
    after_id: int = 0,
    batch_size: int = 1000,
) -> Iterator[Match]:
    """Stream a tournament's matches by id: all of them, or those of NAME or NAME@VERSION."""
    tournament = tournaments.find(session, tournament_id)
    builder = _MatchBuilder(session, tournament)
    query = select(MatchRow).filter_by(tournament_id=tournament.id).order_by(MatchRow.id)
    if agent:
        check_length("An agent's name", agent)
        ids = _ids_called(composed(agent), [entry.version for entry in builder.entries.values()])
        query = query.where(or_(MatchRow.first_id.in_(ids), MatchRow.second_id.in_(ids)))
    while rows := session.scalars(query.where(MatchRow.id > after_id).limit(batch_size)).all():
        yield from map(builder.build, rows)
        after_id = rows[-1].id


def read_matches_since(
    session: Session, tournament_id: int, revision: int, limit: int
) -> dict[int, Match]:
    """The matches stored after a revision, in order, each by the revision that stored it."""
    builder = _MatchBuilder(session, tournaments.find(session, tournament_id))
    query = select(MatchRow).filter_by(tournament_id=tournament_id).order_by(MatchRow.revision)
    rows = session.scalars(query.where(MatchRow.revision > revision).limit(limit))
    return {row.revision: builder.build(row) for row in rows}


def read_latest_matches(
    session: Session, tournament_id: int, wanted: MatchFilter, skip: int, size: int
) -> tuple[list[Match], int]:
    """One page of the wanted matches, the latest first, and how many there are in all."""
    tournament = tournaments.find(session, tournament_id)
    conditions = [MatchRow.tournament_id == tournament.id, *wanted.conditions()]
    total = tournament.matches_played
    if any(wanted):
        total = session.scalar(select(func.count()).where(*conditions)) or 0
    query = select(MatchRow).where(*conditions).order_by(MatchRow.revision.desc())
    builder = _MatchBuilder(session, tournament)
    return [builder.build(row) for row in session.scalars(query.offset(skip).limit(size))], total


def read_matches_by_id(session: Session, tournament_id: int, ids: Sequence[int]) -> list[Match]:
    """Read a few matches, without loading the tournament's other entries."""
    rows = {row.id: row for row in session.scalars(select(MatchRow).where(MatchRow.id.in_(ids)))}
    seated = {id for row in rows.values() for id in (row.first_id, row.second_id)}
    builder = _MatchBuilder(session, tournaments.find(session, tournament_id), seated)
    return [builder.build(rows[id]) for id in ids]


class _MatchBuilder:
    """Builds a tournament's matches from their rows, with the names that the session may show."""

    def __init__(
        self, session: Session, tournament: TournamentRow, only: Collection[int] | None = None
    ) -> None:
        self._game = tournament.game
        entries = tournaments.entries(session, tournament.id, only=only)
        self.entries = {entry.version.id: entry for entry in entries}
        self._names = shown_names([(e.version.agent, e.version.label) for e in entries])

    def build(self, row: MatchRow) -> Match:
        seated = (self.entries[row.first_id], self.entries[row.second_id])
        first, second = (entry.version for entry in seated)
        moves = [
            PlayedMove(text, Mover(mover), seconds, SearchReport(*report) if report else None)
            for text, mover, seconds, report in row.moves
        ]
        return Match.from_play(
            self._game,
            first,
            second,
            moves,
            _outcome(row, seated),
            id=row.id,
            tournament=row.tournament_id,
            round=row.round,
            opening_plies=row.opening_plies,
            usage=(
                Usage(_clock(moves, Mover.FIRST), row.first_cpu_seconds, row.first_peak_memory),
                Usage(_clock(moves, Mover.SECOND), row.second_cpu_seconds, row.second_peak_memory),
            ),
            names=(self._names[first.agent, first.label], self._names[second.agent, second.label]),
        )


def _clock(moves: Sequence[PlayedMove], seat: Mover) -> float:
    return sum((move.seconds for move in moves if move.mover is seat), 0.0)
