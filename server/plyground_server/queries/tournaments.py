"""Tournaments and their progress."""

from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from plyground_server.records import ScheduleKind, State
from plyground_server.results.tournaments import Tournament
from plyground_server.schedule.kinds import count_matches
from plyground_server.settings import TournamentSettings
from plyground_server.store import tournaments
from plyground_server.store.models import IS_LISTED, ChosenGroupRow, MatchRow, TournamentRow
from plyground_server.store.totals import count_matches_with

_PUBLIC_SETTINGS = [
    *("name", "game", "rounds", "opening_plies", "rank_by"),
    *("schedule", "time_budget", "focus", "seeding", "top"),
    *("move_time", "match_time", "increment", "startup_time", "cpu_time", "memory"),
]


def tournament_ids(session: Session, *, with_challenges: bool = False) -> list[int]:
    query = select(TournamentRow.id).order_by(TournamentRow.id)
    return list(session.scalars(query if with_challenges else query.where(IS_LISTED)))


def revisions(session: Session) -> int:
    """A number that rises with every change to any tournament or to its ratings."""
    both = TournamentRow.revision + TournamentRow.rated_revision
    return int(session.scalar(select(func.sum(both))) or 0)


def read_tournament(session: Session, tournament_id: int = 0) -> Tournament:
    row = tournaments.find(session, tournament_id)
    settings, state = TournamentSettings.from_stored(row.settings), State(row.state)
    entries = tournaments.entries(session, row.id)
    active = [entry for entry in entries if not entry.retired]
    return Tournament(
        id=row.id,
        state=state,
        open=settings.open and not row.closed and not state.is_over,
        matches_played=row.matches_played,
        matches_scheduled=_count_scheduled(session, row, settings, entries),
        void_attempts=row.void_attempts,
        agents=sorted(entry.version.agent for entry in active),
        references=sorted(entry.version.agent for entry in active if entry.is_reference),
        created_open=settings.open,
        closed=row.closed,
        revision=row.revision,
        seats=row.seats,
        **{name: getattr(settings, name) for name in _PUBLIC_SETTINGS},
    )


def latest_match_time(session: Session, tournament_id: int) -> datetime | None:
    ended = select(MatchRow.ended_at).filter_by(tournament_id=tournament_id)
    return session.scalar(ended.order_by(MatchRow.revision.desc()).limit(1))


def _count_scheduled(
    session: Session,
    row: TournamentRow,
    settings: TournamentSettings,
    entries: list[tournaments.Entry],
) -> int:
    """The matches in the schedule of the active versions, plus those that retired ones played."""
    if settings.test and row.state == State.FINISHED:  # A comparison may stop early.
        return row.matches_played
    active = [entry for entry in entries if not entry.retired]
    references = [entry.version for entry in active if entry.is_reference]
    is_gauntlet = any(entry.is_reference for entry in entries)
    agents = len(active) - len(references)
    scheduled = count_matches(settings, row.seats, agents, references if is_gauntlet else None)
    if settings.schedule is not ScheduleKind.ROUND_ROBIN:
        owed = row.matches_played + _count_owed(session, row, {e.version.id for e in active})
        is_done = State(row.state).is_over and owed == row.matches_played
        return owed if is_done or settings.time_budget else max(scheduled, owed)
    if retired := {entry.version.id for entry in entries if entry.retired}:
        scheduled += count_matches_with(session, row.id, retired)
    # Where groups were chosen anew for a changed field, the earlier groups' matches are extra.
    return scheduled if row.seats == 2 else max(scheduled, row.matches_played)


def _count_owed(session: Session, row: TournamentRow, active: set[int]) -> int:
    """The matches that the chosen groups of active versions have yet to play."""
    groups = select(ChosenGroupRow.round, ChosenGroupRow.lineup).filter_by(tournament_id=row.id)
    played = select(MatchRow.round, MatchRow.members, func.count()).filter_by(tournament_id=row.id)
    counts = session.execute(played.group_by(MatchRow.round, MatchRow.members))
    done = {(round, members): matches for round, members, matches in counts}
    return sum(
        row.seats - done.get((round, tuple(sorted(lineup))), 0)
        for round, lineup in session.execute(groups)
        if len(lineup) == row.seats and active.issuperset(lineup)
    )
