"""The settings with which an agent joins a referee."""

from plyground_app.reading.settings import JoinCodeSettings, TokenSettings
from plyground_common.settings import setting
from plyground_server.limits import SLOTS


class JoinSettings(JoinCodeSettings, TokenSettings):
    games: list[str] = setting(
        [], "Play only this game. It may be repeated.", "GAME", flags=("--game", "-g")
    )
    slots: int = setting(1, "How many matches to play at once.", "N", ge=1, le=SLOTS)
