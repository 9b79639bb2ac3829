from pathlib import Path
from typing import Annotated

import typer

from plyground_app.result_files.settings import RateSettings
from plyground_cli.options import Rows
from plyground_cli.output import Format


def rate(
    *,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE…", help="PGN, or CSV with first, second, result.")
    ],
    settings: RateSettings,
    format: Rows = Format.TABLE,
) -> None:
    """Rate the players in files of results.

    Example: plyground rate league.csv --anchor random=0
    """
    from plyground_app.result_files.rating import rate_files
    from plyground_cli.views.standings import show_leaderboard

    show_leaderboard(rate_files(files, settings), format)
