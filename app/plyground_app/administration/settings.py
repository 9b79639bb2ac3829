"""The settings of a final, and of a team's extension."""

from datetime import datetime

from plyground_app.tournaments.settings import FieldSettings, PlanSettings
from plyground_common.errors import SpecError
from plyground_common.settings import Settings, same_as, setting
from plyground_server.team_settings import TeamSettings

_UNCHANGED = {"default": None, "shown_default": "unchanged", "variable": None}


class FinalSettings(PlanSettings):
    """A final has its ladder's game, and the ladder's limits but for those that are given."""

    agents: list[str] = same_as(
        FieldSettings,
        "agents",
        help="Others in the ladder who take part too: your own agents, or teams that connect.",
        metavar="NAME…",
    )
    name: str = same_as(FieldSettings, "name", default="Final")


class ExtensionSettings(Settings):
    deadline: datetime | None = same_as(TeamSettings, "deadline", **_UNCHANGED)
    uploads_per_day: int | None = same_as(TeamSettings, "uploads_per_day", **_UNCHANGED)
    team_disk: int | None = same_as(TeamSettings, "team_disk", **_UNCHANGED)
    reset: bool = setting(False, "Go back to the course's values, but for those given here.")

    def check(self) -> None:
        super().check()
        if not self.changed():
            raise SpecError("Give a --deadline, --uploads-per-day or --team-disk, or else --reset.")
