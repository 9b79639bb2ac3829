"""What a team sees of itself, and the admin of all teams. `teams.proto` describes the fields."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from plyground_common.times import written_time
from plyground_common.wording import count, ordinal
from plyground_server.records import Quota, UploadState

_TREND_SPAN = timedelta(days=1)


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    student: str
    team: str
    is_owner: bool
    token: str = ""

    @property
    def title(self) -> str:
        return self.name or self.student or f"person {self.id}"

    @property
    def description(self) -> str:
        """Unlike the title, this tells the person from a namesake."""
        id = self.student or f"person {self.id}"
        return f"{self.name} ({id})" if self.name else id


@dataclass(frozen=True)
class Upload:
    id: int
    team: str
    file_name: str
    size: int
    state: UploadState
    ahead: int
    report: str
    version: str
    created_at: datetime


@dataclass(frozen=True)
class TeamVersion:
    version_id: int
    version: str
    upload_id: int
    created_at: datetime
    is_current: bool
    elo: float | None
    interval: str
    wins: int
    draws: int
    losses: int


@dataclass(frozen=True)
class PastPlace:
    hour: datetime
    place: int


@dataclass(frozen=True)
class TeamMatch:
    id: int
    tournament: int
    is_rated: bool
    version: str
    seat: str
    opponents: list[str]
    result: Literal["won", "drew", "lost"]
    forfeit: str
    ended_at: datetime


@dataclass(frozen=True)
class Losses:
    losses: list[TeamMatch]
    next_before_id: int


@dataclass(frozen=True)
class Challenge:
    id: int
    opponents: list[str]
    is_over: bool
    matches: list[TeamMatch]
    created_at: datetime


@dataclass(frozen=True)
class Team:
    name: str
    shown_name: str
    is_withdrawn: bool
    members: list[Person]
    quota: Quota
    tournament: int
    game: str
    place: int | None
    opponents: list[str]
    trend: list[PastPlace]
    versions: list[TeamVersion]
    uploads: list[Upload]
    challenges: list[Challenge]
    upload_refusal: str
    is_locked: bool
    final: int

    def describe_place(self, now: datetime) -> str:
        """Such as "3rd of 40, up 2 places since 2027-03-01 17:00 UTC+01:00"."""
        if self.place is None:
            is_entered = any(version.is_current for version in self.versions)
            return "Waiting for its first rated match" if is_entered else "Not in the ladder"
        standing = f"{ordinal(self.place)} of {len(self.opponents) + 1}"
        hour = timedelta(hours=1)
        ended = [each for each in self.trend if each.hour + hour <= now]
        if not ended:
            return standing
        old_enough = [each for each in ended if each.hour + hour <= now - _TREND_SPAN]
        earlier = old_enough[-1] if old_enough else ended[0]
        since = "in 24 hours" if old_enough else f"since {written_time(earlier.hour + hour)}"
        gain = earlier.place - self.place
        if not gain:
            return f"{standing}, unchanged {since}"
        return f"{standing}, {'up' if gain > 0 else 'down'} {count(abs(gain), 'place')} {since}"


@dataclass(frozen=True)
class TeamSummary:
    name: str
    is_withdrawn: bool
    members: list[Person]
    quota: Quota
    place: int | None
    current: Upload | None
    latest: Upload | None


@dataclass(frozen=True)
class Course:
    tournament: int
    teams: list[TeamSummary]
    without_team: list[Person]
    queue: list[Upload]
    failures: list[Upload]

    @property
    def people(self) -> list[Person]:
        return [*(person for team in self.teams for person in team.members), *self.without_team]
