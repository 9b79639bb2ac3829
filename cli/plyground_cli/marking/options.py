"""The options for marking a class."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from plyground_cli.options import option

CLASS_PANEL = "A class"
_MARKS = "Marks"


def _flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help, rich_help_panel=CLASS_PANEL)


@dataclass
class ClassOptions:
    submissions: Annotated[
        list[str] | None,
        option(CLASS_PANEL, "PATH…", "A folder or a zip, such as Canvas and Moodle export."),
    ] = None
    entry: Annotated[
        str | None, option(CLASS_PANEL, "NAME", "Each one's main file.", show_default="agent.py")
    ] = None
    unaided: Annotated[
        bool | None, _flag("--unaided", "Withhold our searches, engine and models from them.")
    ] = None
    isolate: Annotated[bool | None, _flag("--isolate", "Run each in a container.")] = None
    image: Annotated[
        str | None,
        option(CLASS_PANEL, "NAME", "Isolate them in this.", show_default="plyground:local"),
    ] = None


@dataclass
class MarkOptions:
    weights: Annotated[
        list[str] | None,
        option(
            _MARKS,
            "REFERENCE=POINTS…",
            "For winning every match against it.",
            "--weight",
            show_default="the tournament's, or equal shares of 100",
        ),
    ] = None
    roster: Annotated[
        str | None,
        option(
            _MARKS,
            "FILE",
            "A class list, so that those who sent nothing get a row.",
            show_default="the tournament's",
        ),
    ] = None
    feedback: Annotated[
        str | None, option(_MARKS, "DIR", "For each student's file.", show_default="feedback")
    ] = None
    output: Annotated[
        str | None, option(_MARKS, "FILE", "Write the grade sheet as CSV too.", "--output", "-o")
    ] = None
