"""A team's losses and challenges."""

from datetime import tzinfo

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from plyground_common.errors import NotFound
from plyground_games import Mover
from plyground_server.records import State
from plyground_server.results.teams import Challenge, Losses, TeamMatch
from plyground_server.store import agents, tournaments
from plyground_server.store.models import AgentRow, MatchRow, SeatRow, TournamentRow, VersionRow
from plyground_server.store.uploads import team_versions

_LOSSES_PER_PAGE = 20
_CHALLENGES_SHOWN = 10


def read_losses(session: Session, team: str, before_id: int, zone: tzinfo) -> Losses:
    """A loss is any place but the first, in any tournament or challenge."""
    conditions = [SeatRow.place > 1]
    if before_id:
        conditions.append(SeatRow.match_id < before_id)
    found = _matches(session, agents.find(session, team), conditions, _LOSSES_PER_PAGE + 1, zone)
    page = found[:_LOSSES_PER_PAGE]
    return Losses(page, page[-1].id if len(found) > len(page) else 0)


def read_challenge(session: Session, id: int, only_of: str | None, zone: tzinfo) -> Challenge:
    row = session.get(TournamentRow, id)
    agent = session.get(AgentRow, row.challenger_id) if row and row.challenger_id else None
    if not row or not agent or only_of not in (None, agent.name):
        raise NotFound(f"Your team has no challenge {id}.")
    return _challenge(session, row, agent, zone)


def latest_challenges(session: Session, agent: AgentRow, zone: tzinfo) -> list[Challenge]:
    query = select(TournamentRow).filter_by(challenger_id=agent.id)
    rows = session.scalars(query.order_by(TournamentRow.id.desc()).limit(_CHALLENGES_SHOWN))
    return [_challenge(session, row, agent, zone) for row in rows.all()]


def _challenge(session: Session, row: TournamentRow, agent: AgentRow, zone: tzinfo) -> Challenge:
    own = set(session.scalars(team_versions(agent)))
    versions = [entry.version for entry in tournaments.entries(session, row.id)]
    played = _matches(session, agent, [MatchRow.tournament_id == row.id], row.seats, zone)
    return Challenge(
        id=row.id,
        opponents=[version.agent for version in versions if version.id not in own],
        is_over=State(row.state).is_over,
        matches=played[::-1],
        created_at=row.created_at.astimezone(zone),
    )


def _matches(
    session: Session,
    agent: AgentRow,
    conditions: list[ColumnElement[bool]],
    most: int,
    zone: tzinfo,
) -> list[TeamMatch]:
    """The latest of the team's matches that meet the conditions."""
    query = select(MatchRow, SeatRow).join_from(SeatRow, MatchRow)
    query = query.where(SeatRow.version_id.in_(team_versions(agent)), *conditions)
    rows = session.execute(query.order_by(SeatRow.match_id.desc()).limit(most)).all()
    return [_team_match(session, match, seat, zone) for match, seat in rows]


def _team_match(session: Session, match: MatchRow, own: SeatRow, zone: tzinfo) -> TeamMatch:
    entries = tournaments.entries(session, match.tournament_id, only=match.lineup)
    names = {entry.version.id: entry.version.agent for entry in entries}
    others = [seat for seat in match.seats if seat is not own]
    is_shared = any(seat.place == 1 for seat in others)
    return TeamMatch(
        id=match.id,
        tournament=match.tournament_id,
        is_rated=not tournaments.find(session, match.tournament_id).challenger_id,
        version=session.get_one(VersionRow, own.version_id).label,
        seat=Mover(own.seat).word,
        opponents=[names[seat.version_id] for seat in others],
        result="lost" if own.place > 1 else "drew" if is_shared else "won",
        forfeit="" if own.left_at is None else own.reason,
        ended_at=match.ended_at.astimezone(zone),
    )
