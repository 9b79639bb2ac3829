"""The settings with which an entrant reaches their team."""

from plyground_app.reading.settings import JoinCodeSettings, TokenSettings, server_options
from plyground_common import shell
from plyground_common.settings import same_as, setting


class EntrantSettings(TokenSettings):
    name: str = setting("", "Which team, if you are in several on this server.", "NAME")

    def options(self) -> str:
        """The options to add to a suggested command, so that the command acts for this team."""
        name = f"--name {shell.quote(self.name)} " if self.name else ""
        return f"{name}{server_options(self.address)}"


class SubmitSettings(EntrantSettings, JoinCodeSettings):
    name: str = same_as(EntrantSettings, "name", help="Your team. It is needed the first time.")
    new_team: bool = setting(False, "Make --name a team, though you already have one here.")
