"""The options that `train` and `evolve` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from plyground_cli.options import GAME_HELP, ON_RAY, option


@dataclass
class LearningOptions:
    game: Annotated[str, option(None, "GAME", GAME_HELP, "--game", "-g")]
    output: Annotated[
        Path, option(None, "FILE", "Such as mine.json. A plot goes beside it.", "--output", "-o")
    ]
    seed: Annotated[str, option(None, "TEXT", "The same seed gives the same model.")] = "1"
    cores: Annotated[
        int | None, option(None, "N", "To work on.", show_default="all", min=1, max=1024)
    ] = None
    ray: Annotated[str | None, option(None, "ADDRESS", f"Work {ON_RAY}")] = None
