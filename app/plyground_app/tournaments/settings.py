"""The settings that describe a tournament, as a user gives them: in a file, options or keywords."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

from plyground_app.events import warn
from plyground_app.hosting.settings import (
    EntrySettings,
    IsolationSettings,
    SandboxSettings,
    one_item,
)
from plyground_app.inputs.game_files import open_game
from plyground_app.marking.settings import MarkSettings, SearchCheckSettings
from plyground_common.errors import SpecError
from plyground_common.settings import Settings, same_as, setting
from plyground_server.records import ScheduleKind
from plyground_server.settings import Capacity, Hypotheses, Limits, TournamentSettings

SCHEDULE_SETTINGS = ("schedule", "time_budget", "focus", "seeding", "top")


class FieldSettings(Settings):
    """What is played, and by whom."""

    title = "Tournament"

    game: str | None = same_as(
        TournamentSettings, "game", default=None, shown_default="the agents' own"
    )
    agents: list[str] = setting(
        [],
        "Such as random, deep=alphabeta:depth=6, mine.py, mine.py:depth=4, a folder, stdio:./bot, "
        "cmd:COMMAND, uci:stockfish, gtp:COMMAND, docker:IMAGE, remote:NAME or NAME@VERSION.",
        "AGENT…",
        flags=("--agent", "-a"),
        is_basic=True,
    )
    rounds: int = same_as(
        TournamentSettings,
        "rounds",
        help="How often each group plays from every seat; in a ladder, each agent; in a knockout, "
        "each tie. Or a Swiss tournament's rounds.",
        shown_default="5; ladder 20, or until its time budget; Swiss by field; more for marks",
    )
    seed: str | None = setting(
        None, "Makes the matches repeatable.", "TEXT", shown_default="random", is_basic=True
    )
    references: list[str] = setting(
        [], "Makes it a gauntlet: agents play only these.", "AGENT…", flags=("--reference",)
    )
    schedule: Literal["round-robin", "ladder", "swiss", "knockout"] = same_as(
        TournamentSettings, "schedule", default="round-robin", parse=str.lower
    )
    time_budget: float | None = same_as(TournamentSettings, "time_budget")
    focus: int | None = same_as(TournamentSettings, "focus")
    seeding: int | None = same_as(TournamentSettings, "seeding")
    top: int | None = same_as(TournamentSettings, "top")
    opening_plies: int = same_as(TournamentSettings, "opening_plies")
    openings: str | list[str] | None = same_as(TournamentSettings, "openings", default=None)
    rank_by: Literal["elo", "utility"] | None = same_as(
        TournamentSettings, "rank_by", parse=str.lower
    )
    name: str = same_as(TournamentSettings, "name")
    open: bool = same_as(TournamentSettings, "open")


class PlanSettings(FieldSettings, Limits, SandboxSettings, Capacity):
    """A tournament among named agents."""

    @classmethod
    def from_file(cls, file: Path | None, /, **values: Any) -> Self:
        if file and file.suffix.lower() == ".py":
            raise SpecError(f"{file} is not a tournament file. To enter it, write --agent {file}.")
        settings = super().from_file(file, **values)
        if file and settings.sandbox is False and values.get("sandbox") is None:
            warn(f"{file} turns the sandbox off, so all code runs with your rights.")
        return settings

    @property
    def describes_tournament(self) -> bool:
        """False if the settings say only how to run agents, and how many at once."""
        return bool(self.part(FieldSettings).given or self.part(Limits).given)

    def with_limits_of(self, earlier: object) -> Self:
        """Take each limit that was not given from an earlier tournament. The clocks go together."""
        clocks = {"move_time", "match_time", "increment"}
        kept = self.given.keys() | (clocks if clocks & self.given.keys() else set())
        limits = {name: getattr(earlier, name) for name in Limits.declarations().keys() - kept}
        return replace(self, **limits, given={**dict.fromkeys(limits, Path()), **self.given})

    def with_default_openness(self) -> Self:
        """On a referee that stays, a tournament is open unless its agents can fill the seats."""
        if "open" in self.given:
            return self
        if self.seeding or self.top or ScheduleKind(self.schedule).has_stages:
            return replace(self, open=False)
        if self.references:
            return replace(self, open=not self.agents)
        seats = open_game(self.game, self.folder_of("game")).traits.seats if self.game else 2
        return replace(self, open=len(self.agents) < seats)


class ClassSettings(EntrySettings):
    submissions: list[str] = setting(
        [],
        "A folder or a zip, such as Canvas, Moodle, Gradescope, Blackboard and Brightspace export.",
        "PATH…",
        parse=one_item,
    )
    teams: str | None = setting(
        None,
        "A CSV file of teams, whose students share a mark.",
        "FILE",
        shown_default="the platform's groups",
    )
    dropped: list[str] = setting(
        [], "Students who have left the course, and are not marked.", "ID…"
    )


class RunSettings(
    PlanSettings, IsolationSettings, ClassSettings, MarkSettings, SearchCheckSettings
):
    """A tournament that may also take a class's submissions, and mark them."""


class ComparisonSettings(Hypotheses, PlanSettings):
    title = Hypotheses.title

    rounds: int = same_as(
        TournamentSettings,
        "rounds",
        default=1000,
        help="The most rounds. In each, A plays every seat.",
    )

    def check(self) -> None:
        super().check()
        for name in SCHEDULE_SETTINGS:
            if name in self.given:
                raise SpecError(f"A comparison has a schedule of its own, so it takes no {name}.")


class ResumeSettings(SandboxSettings, Capacity, MarkSettings):
    """What may be chosen again when a stored tournament goes on."""
