"""The admin's overview of the teams, the queue and the failures. It holds no token."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from plyground_common.documents import Document, Table
from plyground_common.times import written_time
from plyground_common.wording import brief, count, size_in_words
from plyground_server.results.teams import Course, TeamSummary, Upload

_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class TeamRow:
    team: str
    members: str
    place: int | None
    withdrawn: bool
    current_upload: int | None
    current_uploaded_at: str | None
    latest_upload: int | None
    latest_state: str | None
    extension: str | None  # The team's own deadline.
    uploads_today: int
    uploads_per_day: int
    disk_used: int  # In bytes, as the next is.
    team_disk: int


@dataclass(frozen=True)
class UploadRow:
    id: int
    team: str
    file_name: str
    state: str
    uploaded_at: str
    report: str


@dataclass(frozen=True)
class Overview:
    """The fields are the keys of `admin teams --format json`."""

    tournament: int
    teams: list[TeamRow]
    without_team: list[str]
    queue: list[UploadRow]
    failures: list[UploadRow]

    @classmethod
    def of(cls, course: Course) -> Self:
        return cls(
            course.tournament,
            list(map(_team_row, course.teams)),
            [person.description for person in course.without_team],
            list(map(_upload_row, course.queue)),
            list(map(_upload_row, course.failures)),
        )

    def document(self) -> Document:
        headings = [
            "Team",
            "Members",
            ">Place",
            "Version of",
            ">Today",
            ">Disk",
            "Remarks",
        ]
        yield Table(headings, list(map(_cells, self.teams))) if self.teams else "No team yet."
        if self.without_team:
            people = count(len(self.without_team), "person is", "people are")
            yield f"\n{people} in no team: {', '.join(self.without_team)}."
        headings = [">Upload", "Team", "File", "Sent"]
        yield "\nIn the queue:" if self.queue else "\nThe queue is empty."
        if self.queue:
            yield Table([*headings, "State"], [[*_start(u), u.state] for u in self.queue])
        if failures := self.failures[:_FAILURES_SHOWN]:
            yield "\nThe latest failures (--format json has their whole reports):"
            rows = [[*_start(u), _gist(u.report)] for u in failures]
            yield Table([*headings, "Report"], rows)


def _team_row(team: TeamSummary) -> TeamRow:
    quota, current, latest = team.quota, team.current, team.latest
    return TeamRow(
        team=team.name,
        members="; ".join(person.description for person in team.members),
        place=team.place,
        withdrawn=team.is_withdrawn,
        current_upload=current.id if current else None,
        current_uploaded_at=_written(current.created_at if current else None),
        latest_upload=latest.id if latest else None,
        latest_state=latest.state if latest else None,
        extension=_written(quota.deadline if quota.has_extension else None),
        uploads_today=quota.uploads_today,
        uploads_per_day=quota.uploads_per_day,
        disk_used=quota.disk_used,
        team_disk=quota.team_disk,
    )


def _upload_row(upload: Upload) -> UploadRow:
    time = written_time(upload.created_at)
    return UploadRow(upload.id, upload.team, upload.file_name, upload.state, time, upload.report)


def _written(moment: datetime | None) -> str | None:
    return written_time(moment) if moment else None


def _cells(row: TeamRow) -> list[object]:
    remarks = ["withdrawn"] if row.withdrawn else []
    if row.latest_state and row.latest_state != "entered":
        remarks.append(f"last upload {row.latest_state}")
    if row.extension:
        remarks.append(f"may upload until {row.extension}")
    return [
        row.team,
        row.members,
        row.place or "-",
        row.current_uploaded_at or "-",
        f"{row.uploads_today} of {row.uploads_per_day}",
        f"{size_in_words(row.disk_used)} of {size_in_words(row.team_disk)}",
        ", ".join(remarks),
    ]


def _gist(report: str) -> str:
    """The first line says which step failed. The last line that names an error says why."""
    first, *rest = [line.strip(" |") for line in report.splitlines()] or [""]
    errors = [line for line in rest if re.search(r"(?i)error\b", line)]
    return " … ".join(map(brief, [first, *(errors[-1:] or rest[:1])]))


def _start(upload: UploadRow) -> list[object]:
    return [upload.id, upload.team, brief(upload.file_name, 40), upload.uploaded_at]
