"""Stored matches."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from plyground_common.errors import Denied, NotFound, Refusal
from plyground_games import Mover
from plyground_games.outcomes import Outcome, PlayedMove, Reason
from plyground_games.seats import ALL_SEATS
from plyground_server.identity import shown_names, versions_named
from plyground_server.limits import check_length
from plyground_server.results.matches import SEAT_NAMES, Match, SeatLog, Usage
from plyground_server.store import agents, tournaments, voided
from plyground_server.store.models import (
    LogRow,
    MatchRow,
    SeatRow,
    TournamentRow,
    VoidAttemptRow,
)
from plyground_server.store.tournaments import Entry, has_seated
from plyground_server.store.uploads import team_versions


class MatchFilter(NamedTuple):
    """Which matches to list. Versions are given by id, and 0 means any version."""

    version: int = 0
    opponent: int = 0
    forfeit: Reason | None = None  # Only matches that the version lost for this reason.
    lost: bool = False  # Only matches that the version lost.

    def conditions(self) -> list[ColumnElement[bool]]:
        wanted = [has_seated([id]) for id in (self.version, self.opponent) if id]
        if self.lost:
            wanted.append(_lost_by([self.version]))
        if self.forfeit and self.version:
            wanted.append(
                MatchRow.seats.any(left_by(self.version) & (SeatRow.reason == self.forfeit))
            )
        elif self.forfeit:
            wanted.append(MatchRow.seats.any(SeatRow.reason == self.forfeit))
        return wanted


def left_by(version: int) -> ColumnElement[bool]:
    """The condition that a seat held this version, and lost by a forfeit or a resignation."""
    return (SeatRow.version_id == version) & SeatRow.left_at.is_not(None)


def _lost_by(version_ids: Collection[int]) -> ColumnElement[bool]:
    """The condition that one of these versions had a seat that was not placed first."""
    return MatchRow.seats.any(SeatRow.version_id.in_(version_ids) & (SeatRow.place > 1))


def find_match(session: Session, match_id: int) -> MatchRow:
    """Find a match, even if an appeal has made it void."""
    row = session.get(MatchRow, match_id) or voided.find_match(session, match_id)
    if row is None:
        why = explain_if_void(session, match_id)
        raise NotFound(f"There is no match {match_id}. {why}".rstrip())
    return row


def explain_if_void(session: Session, match_id: int) -> str:
    void = session.get(VoidAttemptRow, match_id)
    return _explain_void(session, void) if void else ""


def end_times(session: Session, match_ids: Collection[int]) -> dict[int, datetime]:
    query = select(MatchRow.id, MatchRow.ended_at).where(MatchRow.id.in_(match_ids))
    return dict(session.execute(query).all())


def read_match(session: Session, match_id: int) -> Match:
    row = find_match(session, match_id)
    match = _MatchBuilder(session, tournaments.find(session, row.tournament_id)).build(row)
    if void := session.get(VoidAttemptRow, match_id):
        return replace(
            match, detail=f"This match does not count. {void.cause} {match.detail}".strip()
        )
    return match


def read_logs(session: Session, match_id: int, *, only_of: str | None = None) -> list[SeatLog]:
    """Read a match's logs. `only_of` names a team, which may read only its own."""
    row = find_match(session, match_id)
    seats = ALL_SEATS if only_of is None else _own_seats(session, row, only_of)
    logs = session.scalars(select(LogRow).filter_by(match_id=row.id).order_by(LogRow.seat))
    return [
        SeatLog(SEAT_NAMES[Mover(log.seat)], log.output, log.traceback)
        for log in logs.all() or voided.find_logs(session, row.id)
        if log.seat in seats
    ]


def read_matches(
    session: Session,
    tournament_id: int = 0,
    agent: str = "",
    *,
    lost: bool = False,
    after_id: int = 0,
    batch_size: int = 1000,
) -> Iterator[Match]:
    """Stream a tournament's matches by id: all, or those that `agent` played, or `lost`."""
    if lost and not agent:
        raise Refusal("To list the lost matches, name the agent that lost them.")
    tournament = tournaments.find(session, tournament_id)
    builder = _MatchBuilder(session, tournament)
    query = select(MatchRow).filter_by(tournament_id=tournament.id).order_by(MatchRow.id)
    if agent:
        check_length("An agent's name", agent)
        entered = [entry.version for entry in builder.entries.values()]
        ids = [version.id for version in versions_named(agent, entered)]
        query = query.where(_lost_by(ids) if lost else has_seated(ids))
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
    rows |= {id: find_match(session, id) for id in ids if id not in rows}
    seated = {id for row in rows.values() for id in row.lineup}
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
        entries = [self.entries[id] for id in row.lineup]
        seated, moves = [entry.version for entry in entries], row.played_moves()
        return Match.from_play(
            self._game,
            seated,
            moves,
            _outcome(row, entries),
            id=row.id,
            tournament=row.tournament_id,
            round=row.round,
            opening_plies=row.opening_plies,
            usage=[_usage(moves, seat) for seat in row.seats],
            names=[self._names[version.agent, version.label] for version in seated],
        )


def _own_seats(session: Session, row: MatchRow, agent: str) -> list[Mover]:
    team = agents.find(session, agent)
    if team.withdrawn:
        raise Denied(agents.WITHDRAWN)
    own = set(session.scalars(team_versions(team)))
    seats = [Mover(seat) for seat, id in enumerate(row.lineup) if id in own]
    if not seats:
        raise Denied(f"{agent} did not play match {row.id}, so it may not read its logs.")
    return seats


def _usage(moves: Sequence[PlayedMove], row: SeatRow) -> Usage:
    seat = row.seat
    seconds = sum((move.seconds for move in moves if move.mover == seat), 0.0)
    return Usage(seconds, row.cpu_seconds, row.peak_memory)


def _explain_void(session: Session, void: VoidAttemptRow) -> str:
    """Give the cause, unless it could undo a pseudonym by naming or quoting an agent."""
    entries = tournaments.entries(session, void.tournament_id, only=void.lineup)
    if any(entry.has_pseudonym for entry in entries):
        return "That attempt was void."
    return f"That attempt was void. {void.cause}"


def _outcome(row: MatchRow, seated: Sequence[Entry]) -> Outcome:
    """The match's outcome, without the text of an illegal move that could undo a pseudonym."""
    outcome = row.outcome()
    reasons = {seat: outcome.seats[seat].reason for seat in outcome.forfeiters}
    if not any(r is Reason.ILLEGAL_MOVE and seated[s].has_pseudonym for s, r in reasons.items()):
        return outcome
    sentences = [
        f"The {seat.word} seat "
        + ("played an illegal move." if reason is Reason.ILLEGAL_MOVE else f"forfeited ({reason}).")
        for seat, reason in reasons.items()
    ]
    return replace(outcome, detail=" ".join(sentences))
