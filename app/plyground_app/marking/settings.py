"""The settings for marking a class."""

from typing import Any

from plyground_common.settings import Settings, setting


class MarkSettings(Settings):
    title = "Marks"

    weights: list[str] | dict[str, Any] = setting(
        [],
        "The points for winning every match against a reference.",
        "REFERENCE=POINTS…",
        flags=("--weight",),
        shown_default="the tournament's, or equal shares of 100",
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
    output: str | None = setting(
        None, "Write the grade sheet as CSV too.", "FILE", flags=("--output", "-o")
    )
