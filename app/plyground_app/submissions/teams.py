"""Finds each team's files and students in a hosted ladder's zip."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from plyground_app.events import warn
from plyground_app.submissions.archives import Member, without_clutter
from plyground_app.submissions.class_zip import AGENTS, UPLOADS, ClassIndex, ListedTeam
from plyground_app.submissions.exports import Upload
from plyground_app.submissions.file_names import CLASS_INDEX, ParsedName
from plyground_app.submissions.ids import as_id, id_key
from plyground_common.wording import brief
from plyground_server.records import Submission


class TeamFiles(NamedTuple):
    submission: Submission
    path: str  # Of its folder in the zip.
    uploads: list[Upload]


def files_by_team(index: ClassIndex, members: list[Member]) -> Iterator[TeamFiles]:
    in_folder = defaultdict(list)
    for member in members:
        if member.parts[0] == AGENTS and len(member.parts) > 2:
            in_folder[member.parts[1]].append(member)
    for team, id in zip(index.teams, _ids_of_teams(index), strict=True):
        names = "; ".join(filter(None, (person.name or person.student for person in team.members)))
        students = {as_id(p.student): p.name for p in team.members if p.student}
        submission = Submission(
            id, names, problem=team.problem, members=students, platform="ladder"
        )
        uploads = [Upload(ParsedName(id, m.parts[2:]), m) for m in in_folder[team.folder]]
        yield TeamFiles(submission, f"{AGENTS}/{team.folder}", uploads)


def warn_of_other_files(export: Path, index: ClassIndex, members: list[Member]) -> None:
    """An instructor may have added a late submission to the zip, or to its folder."""
    own = {(CLASS_INDEX,), *((AGENTS, team.folder) for team in index.teams)}
    paths = {member.parts[:2] for member in without_clutter(members) if member.parts[0] != UPLOADS}
    if others := sorted("/".join(path) for path in paths - own):
        warn(
            f"{export} also holds files of no team, which are skipped: "
            f"{brief(', '.join(others), 200)}. To mark them, give them as a later path."
        )


def _ids_of_teams(index: ClassIndex) -> Iterator[str]:
    """A team chooses its name. It must not be taken for a student who is not in the team."""
    people = [*(person for team in index.teams for person in team.members), *index.without_team]
    students = {id_key(person.student) for person in people}
    taken = {as_id(team.name) for team in index.teams}
    for team in index.teams:
        id = as_id(team.name)
        if id_key(id) in students and not _has_member(team, id):
            while id in taken:
                id = as_id(f"{id} (team)")
            taken.add(id)
        yield id


def _has_member(team: ListedTeam, id: str) -> bool:
    return any(id_key(person.student) == id_key(id) for person in team.members)
