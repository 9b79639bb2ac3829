"""The settings of `check`."""

from plyground_app.tournaments.settings import FieldSettings, RunSettings
from plyground_common.settings import same_as, setting

DEFAULT_GAME = "connect4"


class CheckSettings(RunSettings):
    """The settings of `check`. They include all of `run`'s, so that its TOML file can be read."""

    game: str | None = same_as(
        FieldSettings, "game", shown_default=f"the agent's own, or {DEFAULT_GAME}"
    )
    rounds: int = setting(
        2,
        "Matches for each agent in each seat.",
        "N",
        shown_default="2, or none with --search",
        ge=1,
        le=1000,
    )

    @property
    def plays_matches(self) -> bool:
        """A search is checked alone, unless a tournament's file or --rounds asks for matches."""
        return self.search is None or "rounds" in self.given
