"""Tournaments and their progress."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from plyground_server.records import State
from plyground_server.results.tournaments import Tournament
from plyground_server.schedule.kinds import matches_per_round
from plyground_server.settings import TournamentSettings
from plyground_server.store import tournaments
from plyground_server.store.models import TournamentRow
from plyground_server.store.totals import count_matches_with

_PUBLIC_SETTINGS = [
    *("name", "game", "rounds", "opening_plies", "rank_by"),
    *("move_time", "match_time", "increment", "startup_time", "cpu_time", "memory"),
]


def tournament_ids(session: Session) -> list[int]:
    return list(session.scalars(select(TournamentRow.id).order_by(TournamentRow.id)))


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
    per_round = matches_per_round(row.seats, agents, references if is_gauntlet else None)
    scheduled = settings.rounds * per_round
    if retired := {entry.version.id for entry in entries if entry.retired}:
        scheduled += count_matches_with(session, row.id, retired)
    # Where groups were chosen anew for a changed field, the earlier groups' matches are extra.
    return scheduled if row.seats == 2 else max(scheduled, row.matches_played)
