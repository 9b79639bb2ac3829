"""The history of agents' places in a ladder."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_server.store.columns import now
from plyground_server.store.models import VersionRow
from plyground_server.store.team_models import PlaceRow


def this_hour() -> datetime:
    return now().replace(minute=0, second=0, microsecond=0)


def record(session: Session, tournament_id: int, places: Mapping[int, int]) -> None:
    """Store the places, which are by version id, as their agents' places in this hour."""
    hour = this_hour()
    versions = session.scalars(select(VersionRow).where(VersionRow.id.in_(places))).all()
    for version in versions:
        key = {"tournament_id": tournament_id, "agent_id": version.agent_id, "hour": hour}
        session.merge(PlaceRow(**key, place=places[version.id]))


def latest(session: Session, tournament_id: int, agent_id: int, most: int) -> list[PlaceRow]:
    """The oldest first."""
    query = select(PlaceRow).filter_by(tournament_id=tournament_id, agent_id=agent_id)
    return list(session.scalars(query.order_by(PlaceRow.hour.desc()).limit(most)))[::-1]
