"""Teams' uploads in the database, from their arrival to their verdict."""

from datetime import datetime
from typing import IO, NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from plyground_common.errors import NotFound, WrongState
from plyground_server import limits
from plyground_server.identity import LaunchableCode, Version
from plyground_server.records import UNFINISHED, UploadState
from plyground_server.store import agents, people, quotas
from plyground_server.store.models import IS_REMOTE, AgentRow, EntryRow, ProgramRow, VersionRow
from plyground_server.store.team_models import TeamRow, UploadFileRow, UploadRow
from plyground_server.team_settings import TeamSettings


class Arrival(NamedTuple):
    """An upload that has arrived whole, and is not stored yet."""

    team: str
    file_name: str
    file: IO[bytes]
    moment: datetime  # The deadline goes by this, however long the upload then waits for the disk.


class Job(NamedTuple):
    """An upload that has no verdict yet."""

    id: int
    team: str
    file_name: str


def find(session: Session, upload_id: int, only_of: str | None = None) -> UploadRow:
    """With `only_of`, another team's upload is treated as if it did not exist."""
    row = session.get(UploadRow, upload_id)
    if row is None or only_of not in (None, row.agent.name):
        whose = "There is" if only_of is None else "Your team has"
        raise NotFound(f"{whose} no upload {upload_id}.")
    return row


def add(session: Session, arrival: Arrival, game: str, settings: TeamSettings) -> Job:
    team, file_name, file, moment = arrival
    file.seek(0)
    content = file.read()
    quotas.check_upload(session, team, len(content), settings, moment)
    row = UploadRow(
        agent=agents.find(session, team),
        game=game,
        file_name=file_name,
        size=len(content),
        state=UploadState.QUEUED,
        created_at=moment,
    )
    session.add(row)
    session.flush()
    session.add(UploadFileRow(upload_id=row.id, content=content))
    return Job(row.id, team, file_name)


def count_room(session: Session, tournament_id: int) -> int:
    """How many more versions a ladder can take, once those in the queue are entered."""
    entered = session.scalar(select(func.count()).where(EntryRow.tournament_id == tournament_id))
    waiting = session.scalar(select(func.count()).where(UploadRow.state.in_(UNFINISHED)))
    return limits.VERSIONS_PER_TOURNAMENT - (entered or 0) - (waiting or 0)


def queue_again(session: Session, game: str) -> list[Job]:
    """Put back the uploads that an earlier referee did not finish. Each starts from its file."""
    query = select(UploadRow).where(UploadRow.state.in_(UNFINISHED)).order_by(UploadRow.id)
    rows = session.scalars(query).all()
    for row in rows:
        row.state, row.game = UploadState.QUEUED, game
    return [Job(row.id, row.agent.name, row.file_name) for row in rows]


def content(session: Session, upload_id: int) -> bytes:
    return session.get_one(UploadFileRow, upload_id).content


def code(session: Session, upload_id: int, only_of: str | None, *, as_built: bool) -> bytes:
    row = find(session, upload_id, only_of)
    if not as_built:
        return content(session, row.id)
    return session.get_one(ProgramRow, _entered_version(row).id).snapshot


def set_state(session: Session, upload_id: int, state: UploadState, report: str = "") -> None:
    row = find(session, upload_id)
    row.state, row.report = state, report
    if state is UploadState.ENTERED:
        people.team_of(session, row.agent).upload_id = row.id


def add_version(
    session: Session, upload_id: int, built: LaunchableCode, settings: TeamSettings
) -> Version:
    row = find(session, upload_id)
    row.built_size = 0  # An earlier referee may have come this far.
    size = len(built.program.snapshot)
    quotas.check_disk(quotas.quota_of(session, row.agent, settings), size)
    version = agents.add_program(session, row.agent.name, *built)
    row.version_id, row.built_size = version.id, size
    return version


def use(
    session: Session, upload_id: int, only_of: str | None, game: str, settings: TeamSettings
) -> Version:
    """Make an earlier upload its team's current one. The deadline does not bind the admin."""
    row = find(session, upload_id, only_of)
    version = _entered_version(row)
    if only_of is not None:
        quotas.check_may_change(session, row.agent, settings)
    if row.game != game:
        raise WrongState(f"Upload {row.id} was checked for another game. Upload it again.")
    people.team_of(session, row.agent).upload_id = row.id
    return agents.use_version(session, version.agent, version.label, (), version.max_seats)


def current_versions(session: Session, game: str) -> list[Version]:
    """The version of each team that has one for the game, and is not withdrawn."""
    return [_entered_version(row) for row in _current(session) if row.game == game]


def teams_of_other_games(session: Session, game: str) -> list[str]:
    return [row.agent.name for row in _current(session) if row.game != game]


def entered_version_ids(session: Session) -> set[int | None]:
    return set(session.scalars(select(UploadRow.version_id).filter_by(state=UploadState.ENTERED)))


def team_versions(agent: AgentRow) -> Select[int]:
    """Select the versions that a team uploaded or connected, and not the host's of that name."""
    uploaded = select(UploadRow.version_id).filter_by(agent_id=agent.id)
    own = select(VersionRow.id).filter_by(agent_id=agent.id)
    return own.where(IS_REMOTE | VersionRow.id.in_(uploaded))


def _current(session: Session) -> list[UploadRow]:
    query = select(UploadRow).join(TeamRow, TeamRow.upload_id == UploadRow.id)
    return [row for row in session.scalars(query.order_by(UploadRow.id)) if not row.agent.withdrawn]


def _entered_version(row: UploadRow) -> Version:
    if row.state != UploadState.ENTERED or not row.version:
        raise WrongState(f"Upload {row.id} was not entered, so it has no version.")
    return row.version.version()
