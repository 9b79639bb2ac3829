"""What a team has used of its quotas, and the refusals that follow."""

from datetime import datetime, timedelta

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from plyground_common.errors import Denied, OverLimit, WrongState
from plyground_common.times import written_time
from plyground_common.wording import count, size_in_words
from plyground_server import limits
from plyground_server.records import UNFINISHED, Quota
from plyground_server.store import agents
from plyground_server.store.columns import now
from plyground_server.store.models import AgentRow, TournamentRow
from plyground_server.store.team_models import TeamRow, UploadRow
from plyground_server.team_settings import TeamSettings


def quota_of(session: Session, agent: AgentRow, settings: TeamSettings) -> Quota:
    own = session.get(TeamRow, agent.id) or TeamRow()
    is_recent = UploadRow.created_at > now() - timedelta(days=1)
    recent = func.count(case((is_recent, 1)))
    used = select(recent, func.sum(UploadRow.size + UploadRow.built_size))
    uploads_today, disk_used = session.execute(used.where(UploadRow.agent_id == agent.id)).one()
    challenges = select(func.count()).where(
        TournamentRow.challenger_id == agent.id,
        TournamentRow.created_at > now() - timedelta(hours=1),
    )
    deadline = max(filter(None, [settings.deadline, own.deadline]), default=None)
    return Quota(
        deadline=deadline and deadline.astimezone(settings.time_zone),
        has_extension=deadline is not settings.deadline,
        upload_size=settings.upload_size,
        uploads_today=uploads_today,
        uploads_per_day=own.uploads_per_day or settings.uploads_per_day,
        disk_used=int(disk_used or 0),
        team_disk=own.team_disk or settings.team_disk,
        challenges_this_hour=session.scalar(challenges) or 0,
        challenges_per_hour=settings.challenges_per_hour,
        team_size=settings.team_size,
    )


def check_may_change(
    session: Session, agent: AgentRow, settings: TeamSettings, at: datetime | None = None
) -> Quota:
    """Refuse to change a team's agent or members once it is withdrawn, or past its deadline."""
    if agent.withdrawn:
        raise Denied(agents.WITHDRAWN)
    quota = quota_of(session, agent, settings)
    if quota.deadline and (at or now()) > quota.deadline:
        deadline = written_time(quota.deadline)
        raise WrongState(f"The deadline passed at {deadline}. The admin can give an extension.")
    return quota


def check_new_version(session: Session, team: str, settings: TeamSettings) -> None:
    check_may_change(session, agents.find(session, team), settings)


def check_upload(
    session: Session, team: str, size: int, settings: TeamSettings, at: datetime | None = None
) -> None:
    agent = agents.find(session, team)
    quota = check_may_change(session, agent, settings, at)
    if size > quota.upload_size:
        raise OverLimit(
            f"The upload is too large: {size_in_words(size)}, where the limit on an upload's size "
            f"is {size_in_words(quota.upload_size)}."
        )
    if quota.uploads_today >= quota.uploads_per_day:
        most = count(quota.uploads_per_day, "upload")
        raise OverLimit(f"The limit is {most} a day, counted over the last 24 hours.")
    check_disk(quota, size)
    waiting = select(func.count()).where(
        UploadRow.agent_id == agent.id, UploadRow.state.in_(UNFINISHED)
    )
    if (session.scalar(waiting) or 0) >= limits.WAITING_UPLOADS:
        raise OverLimit(
            f"The limit is {limits.WAITING_UPLOADS} uploads of one team in the queue. Wait for one."
        )


def check_disk(quota: Quota, more_bytes: int) -> None:
    if quota.disk_used + more_bytes > quota.team_disk:
        raise OverLimit(
            f"The limit on a team's disk is {size_in_words(quota.team_disk)}. This team has used "
            f"{size_in_words(quota.disk_used)}, and needs {size_in_words(more_bytes)} more. The "
            "admin can raise the limit."
        )


def check_challenge(session: Session, team: str, settings: TeamSettings) -> None:
    quota = quota_of(session, agents.find(session, team), settings)
    if quota.challenges_this_hour >= quota.challenges_per_hour:
        raise OverLimit(f"The limit is {count(quota.challenges_per_hour, 'challenge')} an hour.")
