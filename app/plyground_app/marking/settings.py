"""The settings for marking a class."""

import contextlib
import stat
from pathlib import Path
from typing import Any, Literal

from plyground_app.reading.settings import RankingSettings
from plyground_common.errors import SpecError
from plyground_common.settings import Settings, setting
from plyground_server.limits import LARGEST_ID

DEFAULT_FEEDBACK = Path("feedback")


class MarkSettings(Settings):
    title = "Marks"

    weights: list[str] | dict[str, Any] = setting(
        [],
        "The points for winning every match against a reference, or as search=POINTS, for "
        "passing --search.",
        "REFERENCE=POINTS…",
        flags=("--weight",),
        shown_default="the tournament's, or equal shares of 100",
    )
    targets: list[str] | dict[str, Any] = setting(
        [],
        "By utility: the mean that earns all of a reference's points.",
        "REFERENCE=UTILITY…",
        flags=("--target",),
        shown_default="the tournament's, or by game",
    )
    roster: str | None = setting(
        None,
        "A class list, so that students who sent nothing get a row.",
        "FILE",
        shown_default="the tournament's",
    )
    feedback: str | None = setting(
        None, "The folder for each student's file.", "DIR", shown_default="feedback"
    )
    replay_minutes: float = setting(
        2, "The time that the class's feedback may spend on replaying losses.", "MINUTES", ge=0
    )
    output: str | None = setting(
        None, "Write the grade sheet as CSV too.", "FILE", flags=("--output", "-o")
    )

    @property
    def asks_for_marks(self) -> bool:
        return bool(self.weights or self.targets or self.given_paths())

    def check_without_references(self) -> None:
        if self.weights or self.targets:
            raise SpecError(
                "--weight and --target are for marks against references. A tournament with no "
                "--reference gives places instead."
            )

    def given_paths(self) -> dict[str, Path]:
        """The paths that differ from their defaults, by the names of their settings."""
        paths = {name: self.path(name) for name in ("roster", "feedback", "output")}
        if paths["feedback"] == DEFAULT_FEEDBACK:
            del paths["feedback"]
        return {name: path for name, path in paths.items() if path}

    def check_paths(self) -> None:
        """Refuse paths that cannot be written, so that a run can fail before it plays."""
        feedback, output = self.path("feedback") or DEFAULT_FEEDBACK, self.path("output")
        # Since Python 3.14, `exists` hides every error, such as that of a name that is too long.
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if not stat.S_ISDIR(feedback.stat().st_mode):
                raise SpecError(f"{feedback} is a file. Name a folder for --feedback.")
        if not output:
            return
        if output.suffix.lower() != ".csv":
            raise SpecError(f"The grade sheet is CSV, so end its name with .csv, unlike {output}.")
        if not output.parent.is_dir():
            raise SpecError(f"There is no folder {output.parent} to keep {output.name} in.")
        roster = self.path("roster")
        if roster and output.resolve() == roster.resolve():
            raise SpecError(f"{output} is the roster. Name another file to write.")


class SearchCheckSettings(Settings):
    title = "Search"

    search: str | None = setting(
        None,
        "Check that each agent does this search: minimax, alphabeta or expectimax, with a depth.",
        "SEARCH",
    )
    strict_ties: bool = setting(False, "With --search: of equal moves, the first must be played.")

    def check(self) -> None:
        super().check()
        if self.strict_ties and self.search is None:
            raise SpecError("--strict-ties goes with --search, as in --search alphabeta:depth=3.")


class PlatformSettings(Settings):
    title = "Returning marks"

    platform: Literal["canvas", "moodle", "gradescope"] | None = setting(
        None,
        "Write the files to upload. Canvas and Moodle's grades go in a copy of --roster.",
        "canvas|moodle|gradescope",
        flags=("--for",),
        parse=str.lower,
    )
    column: str | None = setting(
        None, "The heading in --roster to fill in.", "TITLE", shown_default="the only one that fits"
    )
    existing_grades: Literal["keep", "replace"] | None = setting(
        None, "Where --roster has another grade already.", "keep|replace", shown_default="stop"
    )

    def check(self) -> None:
        super().check()
        if (self.column or self.existing_grades) and self.platform not in ("canvas", "moodle"):
            raise SpecError("--column and --existing-grades need --for canvas or --for moodle.")


class ReportSettings(RankingSettings, MarkSettings, PlatformSettings):
    tournament: int | None = setting(
        None, "Which one.", "ID", shown_default="the class run last", ge=1, le=LARGEST_ID
    )
    sheet: int | None = setting(
        None,
        "An earlier run's sheet, from 1.",
        "N",
        shown_default="the latest",
        ge=1,
        le=LARGEST_ID,
    )
