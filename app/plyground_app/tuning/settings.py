"""The settings of `tune`."""

from pathlib import Path

from plyground_app.hosting.settings import one_item
from plyground_app.tournaments.settings import ComparisonSettings
from plyground_common.errors import SpecError
from plyground_common.settings import REQUIRED, Settings, same_as, setting
from plyground_server.settings import TournamentSettings

DEFAULT_MATCHES = 2000


class MatchSettings(ComparisonSettings):
    """The game, the limits and the load of all matches, and the test of the final comparison."""

    title = "The final comparison"

    rounds: int = same_as(ComparisonSettings, "rounds", is_basic=False, help="The most rounds.")
    elo1: float = same_as(ComparisonSettings, "elo1", help="A gain that must not be missed.")
    alpha: float = same_as(ComparisonSettings, "alpha", help="How often no gain may pass as one.")
    beta: float = same_as(ComparisonSettings, "beta")


class TuningSettings(Settings):
    vary: list[str] = setting(
        REQUIRED,
        "The options to tune, such as depth=2..6, centre=0..1.5 or style=bold,calm.",
        "NAME=RANGE…",
        parse=one_item,
    )
    matches: int | None = setting(
        None,
        "The most matches to play before the final comparison.",
        "N",
        shown_default=f"{DEFAULT_MATCHES:,}, if no time budget",
        ge=32,
        le=10**7,
    )
    time_budget: float | None = same_as(
        TournamentSettings, "time_budget", help="Start no new step after this long, like 10m."
    )
    plot: Path | None = setting(
        None, "Where to draw the estimates.", "FILE.svg", shown_default="a new tuning.svg"
    )
    seed: str = setting("1", "Another seed gives other openings and candidates.", "TEXT")

    def check(self) -> None:
        super().check()
        if self.plot and (self.plot.suffix.lower() != ".svg" or self.plot.is_dir()):
            raise SpecError(f"The plot is a file whose name ends with .svg, unlike {self.plot}.")

    @property
    def most_matches(self) -> int | None:
        return self.matches or (None if self.time_budget else DEFAULT_MATCHES)
