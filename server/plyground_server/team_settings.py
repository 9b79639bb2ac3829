"""Who may enter a hosted ladder, and how much each team may use."""

from datetime import UTC, datetime, tzinfo
from pathlib import Path

from plyground_common.errors import SpecError
from plyground_common.options import parse_duration, parse_size
from plyground_common.settings import Settings, setting
from plyground_common.times import parse_time
from plyground_server import limits

_ONLY_WITH_UPLOADS = (
    *("deadline", "upload_size", "uploads_per_day"),
    *("team_disk", "build_time", "challenges_per_hour", "unaided"),
)


class TeamSettings(Settings):
    title = "A hosted ladder"

    uploads: bool = setting(
        False, "Take teams' code, and run it in the sandbox.", variable="PLYGROUND_UPLOADS"
    )
    roster: Path | None = setting(
        None, "Give each student in it a personal link.", "FILE", variable="PLYGROUND_ROSTER"
    )
    private: bool | None = setting(
        None,
        "Whether results need a sign-in.",
        flags=("--private/--public",),
        shown_default="private, with a roster",
        variable="PLYGROUND_PRIVATE",
    )
    deadline: datetime | None = setting(
        None,
        'Refuse uploads after this, like "2027-03-01 17:00 Europe/London".',
        "WHEN",
        parse=parse_time,
        variable="PLYGROUND_DEADLINE",
    )
    team_size: int = setting(2, "The most people in a team.", "N", ge=1, le=20)
    upload_size: int = setting(
        10 * 2**20,
        "The largest upload.",
        "SIZE",
        shown_default="10MB",
        parse=parse_size,
        ge=1024,
        le=limits.UPLOAD_BYTES,
    )
    uploads_per_day: int = setting(20, "For each team, in any 24 hours.", "N", ge=1, le=10_000)
    team_disk: int = setting(
        200 * 2**20,
        "For all of a team's uploads and builds.",
        "SIZE",
        shown_default="200MB",
        parse=parse_size,
        ge=1024,
        le=limits.TEAM_DISK_BYTES,
    )
    build_time: float = setting(
        120.0, "For a build.", "TIME", shown_default="2m", parse=parse_duration, gt=0, le=3600
    )
    challenges_per_hour: int = setting(10, "For each team; 0 for none.", "N", ge=0, le=10_000)
    unaided: bool = setting(False, "Keep uploads from using our searches, engine and models.")

    def check(self) -> None:
        super().check()
        needless = [name for name in _ONLY_WITH_UPLOADS if name in self.changed()]
        if needless and not self.uploads:
            raise SpecError(f"--{needless[0].replace('_', '-')} is for uploads. Add --uploads.")

    @property
    def is_private(self) -> bool:
        return bool(self.roster) if self.private is None else self.private

    @property
    def time_zone(self) -> tzinfo:
        """The zone in which teams are shown times: the deadline's, if there is one."""
        return (self.deadline and self.deadline.tzinfo) or UTC
