"""A tournament as its pages describe it: with its dates, and who has retired or is away."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm import Session

from plyground_server.identity import shown_names
from plyground_server.queries.tournaments import latest_match_time, read_tournament
from plyground_server.results.tournaments import Tournament
from plyground_server.store import tournaments


@dataclass(frozen=True)
class ShownTournament(Tournament):
    created_at: datetime
    latest_match_at: datetime | None
    absent: dict[int, str]  # The name of each version that has matches due and is away, by its id.
    # For the id of each retired version, the id of the version that replaced it, or None.
    retired: dict[int, int | None]


def read_shown_tournament(
    session: Session, id: int, absent_ids: Collection[int] = ()
) -> ShownTournament:
    entries = tournaments.entries(session, id)
    names = shown_names([(entry.version.agent, entry.version.label) for entry in entries])
    active = [entry.version for entry in entries if not entry.retired]
    retired = [entry.version for entry in entries if entry.retired]
    active_ids = {version.agent: version.id for version in active}
    return ShownTournament(
        **vars(read_tournament(session, id)),
        created_at=tournaments.find(session, id).created_at,
        latest_match_at=latest_match_time(session, id),
        absent={v.id: names[v.agent, v.label] for v in active if v.id in absent_ids},
        retired={version.id: active_ids.get(version.agent) for version in retired},
    )
