"""Options and arguments that several commands share, and that are not settings."""

from pathlib import Path
from typing import Annotated, Any

import typer

from plyground_cli.output import Format, PlainFormat
from plyground_server.settings import TournamentSettings

LARGEST_ID = 2**32 - 1
GAME_HELP = TournamentSettings.declarations()["game"].help


def option(metavar: str, help: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, **more)


Rows = Annotated[Format, typer.Option(help="How to print.", case_sensitive=False)]
Plain = Annotated[PlainFormat, typer.Option(help="How to print.", case_sensitive=False)]
GameArgument = Annotated[str, typer.Argument(metavar="GAME", help=GAME_HELP)]
TournamentId = Annotated[
    int | None, option("ID", "Which one.", show_default="the latest", min=1, max=LARGEST_ID)
]
TournamentFile = Annotated[
    Path | None, typer.Argument(metavar="FILE.toml", help="Settings, which options override.")
]
TrustRules = Annotated[
    bool,
    typer.Option(
        "--trust-rules",
        help="Run the rules that the database holds, with your rights, from now on.",
    ),
]
