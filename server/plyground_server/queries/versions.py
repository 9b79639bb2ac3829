"""Agents' versions: their forfeits, and where they have played."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from plyground_games.outcomes import Reason
from plyground_server.identity import normalized_name
from plyground_server.queries.matches import left_by
from plyground_server.store.agents import version_rows
from plyground_server.store.models import (
    IS_LISTED,
    AgentRow,
    EntryRow,
    MatchRow,
    SeatRow,
    TournamentRow,
    VersionRow,
)
from plyground_server.store.pseudonyms import shown_label, shown_name

_ENTRIES_SHOWN = 50


@dataclass(frozen=True)
class VersionEntry:
    version_id: int
    version: str
    tournament: int
    game: str


@dataclass(frozen=True)
class VersionSummary:
    agent: str
    version: str
    stored: bool  # Whether the database holds its code. A remote agent's is not stored.
    last_used: str  # In ISO 8601.


def read_versions(session: Session, agent: str = "") -> list[VersionSummary]:
    """One agent's versions or everyone's, newest first. This ignores pseudonyms."""
    rows = sorted(version_rows(session, normalized_name(agent)), key=lambda row: -row.id)
    return [
        VersionSummary(
            row.agent.name,
            row.label,
            row.version().is_local,
            row.used_at.isoformat(timespec="seconds"),
        )
        for row in rows
    ]


def forfeits(session: Session, tournament_id: int, version: int) -> dict[Reason, int]:
    query = (
        select(SeatRow.reason, func.count()).join(MatchRow).filter_by(tournament_id=tournament_id)
    )
    losses = session.execute(query.where(left_by(version)).group_by(SeatRow.reason))
    return {Reason(reason): times for reason, times in losses if Reason(reason).is_forfeit}


def latest_entries(
    session: Session, agent: str, only: Collection[int] | None = None
) -> list[VersionEntry]:
    """An agent's latest entries in tournaments. `only` limits them to some tournaments."""
    columns = select(VersionRow.id, shown_label(session), TournamentRow.id, TournamentRow.game)
    query = columns.select_from(EntryRow).join(VersionRow).join(AgentRow)
    query = query.join(TournamentRow, TournamentRow.id == EntryRow.tournament_id)
    query = query.where(shown_name(session) == agent, IS_LISTED)
    if only is not None:
        query = query.where(TournamentRow.id.in_(only))
    query = query.order_by(TournamentRow.id.desc(), VersionRow.id.desc()).limit(_ENTRIES_SHOWN)
    return [VersionEntry(*row) for row in session.execute(query)]
