from pathlib import Path
from typing import Annotated

import typer

from plyground_app.display import say
from plyground_app.starters.writing import StarterSettings, write_starter


def init(
    *,
    path: Annotated[
        Path,
        typer.Argument(help="A .py file, a folder for an agent.py, or a .json file of weights."),
    ] = Path("mine.py"),
    settings: StarterSettings,
) -> None:
    """Write a starter agent or game, ready to play and to improve."""
    starter = write_starter(path, settings)
    say(f"Wrote {starter.file}. Next:")
    for command in starter.next_commands:
        say(f"  {command}")
