"""The settings of `serve`'s tournament."""

from plyground_app.hosting.settings import EntrySettings
from plyground_app.tournaments.settings import PlanSettings
from plyground_common.errors import Refusal


class ServeSettings(PlanSettings, EntrySettings):
    """The tournament of `serve`, and how the agent in an upload is found."""

    def check(self) -> None:
        super().check()
        if self.entry and not self.adapter:
            raise Refusal("An upload's entry is agent.py, so here --entry needs --adapter.")
