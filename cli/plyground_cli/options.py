"""Options and arguments that several commands share, and that are not settings."""

from pathlib import Path
from typing import Annotated, Any

import typer

from plyground_cli.output import Format, PlainFormat
from plyground_server.limits import LARGEST_ID
from plyground_server.settings import TournamentSettings

_GAME_HELP = TournamentSettings.declarations()["game"].help


def option(metavar: str, help: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, **more)


def flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


def argument(metavar: str, help: str, **more: Any) -> Any:
    return typer.Argument(metavar=metavar, help=help, **more)


def id_option(help: str, *flags: str, **more: Any) -> Any:
    return option("ID", help, *flags, min=1, max=LARGEST_ID, **more)


def id_argument(help: str | None = None, **more: Any) -> Any:
    return typer.Argument(help=help, min=1, max=LARGEST_ID, **more)


Rows = Annotated[Format, typer.Option(help="How to print.", case_sensitive=False)]
Plain = Annotated[PlainFormat, typer.Option(help="How to print.", case_sensitive=False)]
GameArgument = Annotated[str, argument("GAME", _GAME_HELP)]
TournamentId = Annotated[int | None, id_option("Which one.", show_default="the latest")]
TournamentFile = Annotated[Path | None, argument("FILE.toml", "Settings, which options override.")]
TrustRules = Annotated[
    bool,
    flag("--trust-rules", "Run the rules that the database holds, with your rights, from now on."),
]
