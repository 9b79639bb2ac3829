"""People and their uploads. Only their own team and the admin may be shown these."""

from dataclasses import replace
from datetime import tzinfo

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from plyground_server.records import UNFINISHED, UploadState
from plyground_server.results.teams import Person, Upload
from plyground_server.store import agents, people, uploads
from plyground_server.store.team_models import PersonRow, UploadRow


def read_person(session: Session, token_hash: str) -> Person | None:
    row = people.with_token(session, token_hash)
    return describe_person(row) if row else None


def describe_person(row: PersonRow, secret: str = "") -> Person:
    """With the secret that tokens are issued with, the person's token is included."""
    team = row.agent.name if row.agent else ""
    token = people.issued_token(row, secret) if secret else ""
    return Person(row.id, row.name, row.student or "", team, row.is_owner, token)


def read_upload(session: Session, upload_id: int, only_of: str | None, zone: tzinfo) -> Upload:
    return describe_upload(session, uploads.find(session, upload_id, only_of), zone)


def read_uploads(session: Session, team: str, zone: tzinfo) -> list[Upload]:
    """Without their reports, which together might not fit in a message."""
    query = select(UploadRow).filter_by(agent_id=agents.find(session, team).id)
    rows = session.scalars(query.order_by(UploadRow.id)).all()
    return [replace(describe_upload(session, row, zone), report="") for row in rows]


def describe_upload(session: Session, row: UploadRow, zone: tzinfo) -> Upload:
    state, ahead = UploadState(row.state), 0
    if state is UploadState.QUEUED:
        earlier = select(func.count()).where(UploadRow.state.in_(UNFINISHED), UploadRow.id < row.id)
        ahead = session.scalar(earlier) or 0
    return Upload(
        id=row.id,
        team=row.agent.name,
        file_name=row.file_name,
        size=row.size,
        state=state,
        ahead=ahead,
        report=row.report,
        version=row.version.label if row.version and state is UploadState.ENTERED else "",
        created_at=row.created_at.astimezone(zone),
    )
