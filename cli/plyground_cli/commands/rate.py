from pathlib import Path
from typing import Annotated

import typer

from plyground_app.reading.settings import RatingSettings
from plyground_cli.options import Rows, option
from plyground_cli.output import Format


def rate(
    *,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE…", help="PGN, or CSV with first, second, result.")
    ],
    rating: RatingSettings,
    first_move_advantage: Annotated[
        float | None, option("ELO", "0 if seats mean nothing.", show_default="fitted")
    ] = None,
    format: Rows = Format.TABLE,
) -> None:
    """Rate results from elsewhere.

    Example: plyground rate league.csv --anchor random=0
    """
    from plyground_app.result_files.rating import rate_files
    from plyground_cli.views.standings import show_standings

    show_standings(rate_files(files, rating, first_move_advantage), format)
