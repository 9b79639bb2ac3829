"""The zip of all the code on a hosted ladder, which is also an export that can be marked.

plyground-class.json    the teams and their members
agents/TEAM/            the version that plays, with what its build made
uploads/TEAM/7-failed/  each file as it was uploaded, with any report beside its folder
"""

import io
import shutil
import stat
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import IO, TYPE_CHECKING

from plyground_app.events import progress, warn
from plyground_app.submissions.archives import Member, members_of_zip, split_path, without_clutter
from plyground_app.submissions.file_names import CLASS_INDEX
from plyground_app.submissions.ids import as_id, safe_file_names
from plyground_common.errors import SpecError
from plyground_common.wording import brief, count
from plyground_server.results.teams import TeamSummary, Upload

if TYPE_CHECKING:
    from pydantic import TypeAdapter

    from plyground_server.rpc.team_client import TeamClient

AGENTS, UPLOADS = "agents", "uploads"
_LARGEST_INDEX = 50 * 2**20


@dataclass(frozen=True)
class ListedPerson:
    student: str  # Their id in the roster. Empty if they are not in it.
    name: str


@dataclass(frozen=True)
class ListedTeam:
    name: str
    folder: str  # Its name in both `agents` and `uploads`.
    members: list[ListedPerson]
    upload: int | None  # The id of its current upload.
    uploaded_at: datetime | None
    problem: str  # Why it is not to be marked, if it is not.


@dataclass(frozen=True)
class ClassIndex:
    teams: list[ListedTeam]
    without_team: list[ListedPerson]


def _index_format() -> "TypeAdapter[ClassIndex]":
    from pydantic import TypeAdapter  # It is slow to import, and other exports do without it.

    return TypeAdapter(ClassIndex)


def write_class_zip(referee: "TeamClient", file: IO[bytes]) -> None:
    """`referee` bears the admin's token. Only one upload is in memory at a time."""
    course = referee.course()
    if course.queue:
        waiting = count(len(course.queue), "upload has", "uploads have")
        warn(f"{waiting} no verdict yet, so the versions to mark may still change.")
    folders = safe_file_names([as_id(team.name) for team in course.teams])
    teams = list(map(_listed, course.teams, folders))
    without_team = [ListedPerson(p.student, p.name) for p in course.without_team if p.student]
    with zipfile.ZipFile(file, "w") as archive, progress("Code", len(teams), "teams") as advance:
        index = _index_format().dump_json(ClassIndex(teams, without_team), indent=2)
        archive.writestr(_file_info(CLASS_INDEX, datetime.now().astimezone()), index)
        for team, folder in zip(course.teams, folders, strict=True):
            if team.current:
                built = referee.download(team.current.id, as_built=True)
                _add_agent(archive, f"{AGENTS}/{folder}", built, team.current.created_at)
            for upload in _uploads_of(referee, team):
                _add_upload(archive, f"{UPLOADS}/{folder}", upload, referee.download(upload.id))
            advance(1)


def read_index(members: list[Member]) -> ClassIndex | None:
    """Return None unless these are the files of a class's zip."""
    member = next((member for member in members if member.parts == (CLASS_INDEX,)), None)
    if not member or not member.open:
        return None
    try:
        with member.open() as file:
            return _index_format().validate_json(file.read(_LARGEST_INDEX))
    except (zipfile.BadZipFile, OSError, ValueError):  # A ValidationError is a ValueError.
        raise SpecError(f"{CLASS_INDEX} is damaged. Download the class's code again.") from None


def _listed(team: TeamSummary, folder: str) -> ListedTeam:
    members = [ListedPerson(person.student, person.name) for person in team.members]
    id, time = (team.current.id, team.current.created_at) if team.current else (None, None)
    return ListedTeam(team.name, folder, members, id, time, _problem_of(team))


def _problem_of(team: TeamSummary) -> str:
    if team.is_withdrawn:
        return "The team was withdrawn."
    if team.current:
        return ""
    if not team.latest:
        return "The team uploaded nothing."
    ending = "failed" if team.latest.state.is_final else "had no verdict yet"
    return (
        f"No upload of the team was entered. Its last, {brief(team.latest.file_name)} "
        f"(upload {team.latest.id}), {ending}."
    )


def _uploads_of(referee: "TeamClient", team: TeamSummary) -> Iterator[Upload]:
    for upload in referee.uploads(team.name):
        # The list has no reports. Watching an upload that has its verdict gives it just once.
        yield from referee.watch_upload(upload.id) if upload.state.is_final else [upload]


def _add_agent(archive: zipfile.ZipFile, folder: str, built: bytes, time: datetime) -> None:
    with zipfile.ZipFile(io.BytesIO(built)) as snapshot:
        members = without_clutter(members_of_zip(snapshot))
        for parts, member in {member.parts: member for member in members}.items():
            # On Linux, a build may make a file whose name has backslashes, like `a\..\..\b`.
            path = "/".join([folder, *("_" if part == ".." else part for part in parts)])
            info = _file_info(path, time, is_executable=member.is_executable)
            if member.open:
                with member.open() as source, archive.open(info, "w") as target:
                    shutil.copyfileobj(source, target)


def _add_upload(archive: zipfile.ZipFile, folder: str, upload: Upload, content: bytes) -> None:
    own, name = f"{folder}/{upload.id}-{upload.state}", split_path(upload.file_name)[-1]
    archive.writestr(_file_info(f"{own}/{name}", upload.created_at), content)
    if upload.report:
        archive.writestr(_file_info(f"{own}.txt", upload.created_at), f"{upload.report}\n")


def _file_info(path: str, time: datetime, *, is_executable: bool = False) -> zipfile.ZipInfo:
    info = zipfile.ZipInfo(path, time.timetuple()[:6])
    info.compress_type = zipfile.ZIP_DEFLATED
    info.external_attr = (stat.S_IFREG | (0o755 if is_executable else 0o644)) << 16
    return info
