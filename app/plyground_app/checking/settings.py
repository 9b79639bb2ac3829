"""The settings of `check`."""

from plyground_app.tournaments.settings import FieldSettings, RunSettings
from plyground_common.settings import same_as, setting

DEFAULT_GAME = "connect4"


class CheckSettings(RunSettings):
    """It has all of a run's settings, so that it can read a run's file."""

    game: str | None = same_as(
        FieldSettings, "game", shown_default=f"the agent's own, or {DEFAULT_GAME}"
    )
    rounds: int = setting(2, "Pairs of matches for each agent.", "N", ge=1, le=1000)
