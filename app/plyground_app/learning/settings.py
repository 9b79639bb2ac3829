"""The settings that `train` and `evolve` share."""

from pathlib import Path

from plyground_common.settings import REQUIRED, Settings, same_as, setting
from plyground_server.settings import TournamentSettings


class LearningSettings(Settings):
    game: str = same_as(TournamentSettings, "game")
    output: Path = setting(
        REQUIRED, "Such as mine.json. A plot goes beside it.", "FILE", flags=("--output", "-o")
    )
    seed: str = setting("1", "The same seed gives the same model.", "TEXT")
    cores: int | None = setting(None, "To work on.", "N", shown_default="all", ge=1, le=1024)
    ray: str | None = setting(
        None, "Work on a Ray cluster: its head's HOST:PORT, or auto.", "ADDRESS"
    )
