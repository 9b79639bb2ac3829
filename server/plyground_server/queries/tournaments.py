"""Tournaments and their progress."""

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from plyground.v1 import tournaments_pb2 as pb
from plyground_common.errors import Refusal
from plyground_server.messages import STATES, settings_message
from plyground_server.queries.matches import page_of_matches
from plyground_server.queries.paging import DEFAULT_PAGE_SIZE, fill_page, page_bounds
from plyground_server.ratings.totals import count_matches
from plyground_server.records import State
from plyground_server.results.tournaments import Tournament
from plyground_server.schedule.fixtures import count_pairings
from plyground_server.settings import TournamentSettings
from plyground_server.store import tournaments
from plyground_server.store.models import MatchRow, PairingRow, TournamentRow
from plyground_server.store.totals import stored_totals


def get_tournament(session: Session, request: pb.GetTournamentRequest) -> pb.GetTournamentResponse:
    row = tournaments.find(session, request.id)
    return pb.GetTournamentResponse(tournament=_message(session, row))


def list_tournaments(
    session: Session, request: pb.ListTournamentsRequest
) -> pb.ListTournamentsResponse:
    size, after = page_bounds(request.page_size, request.page_token)
    query = select(TournamentRow).where(TournamentRow.id > after).order_by(TournamentRow.id)
    rows = session.scalars(query.limit(size + 1)).all()
    page = fill_page(_message(session, row) for row in rows[:size])
    return pb.ListTournamentsResponse(
        tournaments=page, next_page_token=str(page[-1].id) if len(page) < len(rows) else ""
    )


def tournament_ids(session: Session) -> list[int]:
    return list(session.scalars(select(TournamentRow.id).order_by(TournamentRow.id)))


def revisions(session: Session) -> int:
    """Rises with every change to any tournament or to its ratings."""
    both = TournamentRow.revision + TournamentRow.rated_revision
    return int(session.scalar(select(func.sum(both))) or 0)


def watch_tournament(
    session: Session, request: pb.WatchTournamentRequest
) -> pb.WatchTournamentResponse:
    """The next page of changes. If there are none, its revision is the request's."""
    row = tournaments.find(session, request.id)
    if request.after_revision > row.revision:
        raise Refusal(
            f"Tournament {row.id} is at revision {row.revision}, not {request.after_revision}."
        )
    query = select(MatchRow).where(MatchRow.revision > request.after_revision)
    matches, last = page_of_matches(
        session, row, query.order_by(MatchRow.revision), DEFAULT_PAGE_SIZE
    )
    return pb.WatchTournamentResponse(
        tournament=_message(session, row), matches=matches, revision=(last or row).revision
    )


def _message(session: Session, row: TournamentRow) -> pb.Tournament:
    settings = TournamentSettings.from_stored(row.settings)
    entries = tournaments.entries(session, row.id)
    agents = sorted(entry.version.agent for entry in entries if not entry.retired)
    references = sorted(e.version.agent for e in entries if e.is_reference and not e.retired)
    fixed = len(references) if any(entry.is_reference for entry in entries) else None
    scheduled = 2 * settings.rounds * count_pairings(len(agents) - len(references), fixed)
    if retired := [entry.version.id for entry in entries if entry.retired]:
        theirs = or_(PairingRow.one_id.in_(retired), PairingRow.other_id.in_(retired))
        scheduled += count_matches(
            stored_totals(session, PairingRow.tournament_id == row.id, theirs)
        )
    if settings.test and row.state == State.FINISHED:
        scheduled = row.matches_played
    return pb.Tournament(
        id=row.id,
        settings=settings_message(settings),
        state=STATES[State(row.state)],
        closed=row.closed,
        agents=agents,
        references=references,
        matches_played=row.matches_played,
        matches_scheduled=scheduled,
        void_attempts=row.void_attempts,
        revision=row.revision,
    )


def read_tournament(session: Session, tournament_id: int = 0) -> Tournament:
    row = tournaments.find(session, tournament_id)
    settings, state = TournamentSettings.from_stored(row.settings), State(row.state)
    entries = tournaments.entries(session, row.id)
    active = [entry for entry in entries if not entry.retired]
    return Tournament(
        id=row.id,
        name=settings.name,
        game=settings.game,
        state=state,
        open=settings.open and not row.closed and not state.is_over,
        rounds=settings.rounds,
        matches_played=row.matches_played,
        matches_scheduled=_count_scheduled(session, row, settings, entries),
        void_attempts=row.void_attempts,
        agents=sorted(entry.version.agent for entry in active),
        references=sorted(entry.version.agent for entry in active if entry.is_reference),
        opening_plies=settings.opening_plies,
        move_time=settings.move_time,
        match_time=settings.match_time,
        increment=settings.increment,
        startup_time=settings.startup_time,
        cpu_time=settings.cpu_time,
        memory=settings.memory,
        created_open=settings.open,
        closed=row.closed,
        revision=row.revision,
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
    references = sum(entry.is_reference for entry in active)
    is_gauntlet = any(entry.is_reference for entry in entries)
    pairings = count_pairings(len(active) - references, references if is_gauntlet else None)
    scheduled = 2 * settings.rounds * pairings
    if retired := [entry.version.id for entry in entries if entry.retired]:
        has_retired = or_(PairingRow.one_id.in_(retired), PairingRow.other_id.in_(retired))
        totals = stored_totals(session, PairingRow.tournament_id == row.id, has_retired)
        scheduled += count_matches(totals)
    return scheduled
