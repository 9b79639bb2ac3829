"""The settings with which an agent joins a referee."""

from pathlib import Path

from plyground_app.reading.settings import RefereeSettings
from plyground_common.settings import setting
from plyground_server.limits import SLOTS


class JoinSettings(RefereeSettings):
    join_code: str = setting(
        "", "The code that the referee's operator gave you.", "CODE", variable="PLYGROUND_JOIN_CODE"
    )
    join_code_file: Path | None = setting(None, "Read the join code from this file.", "FILE")
    token: str = setting("", "A new token from the admin. It is saved for next time.", "TEXT")
    games: list[str] = setting(
        [], "Play only this game. It may be repeated.", "GAME", flags=("--game", "-g")
    )
    slots: int = setting(1, "How many matches to play at once.", "N", ge=1, le=SLOTS)
