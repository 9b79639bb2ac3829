from pathlib import Path
from typing import Annotated

import typer

from plyground_app.inputs.game_files import open_game
from plyground_app.reading.settings import RatingSettings, SourceSettings
from plyground_cli.options import Rows, TournamentId, option
from plyground_cli.output import Format


def leaderboard(
    *,
    tournament: TournamentId = None,
    game: Annotated[str, option("GAME", "Rate all its tournaments together.", "--game", "-g")] = "",
    cross_table: Annotated[
        bool, typer.Option("--cross-table", help="Add each agent's record against each other.")
    ] = False,
    plot: Annotated[
        Path | None, option("FILE.svg", "Draw the ratings with their intervals.")
    ] = None,
    rating: RatingSettings,
    source: SourceSettings,
    format: Rows = Format.TABLE,
) -> None:
    """Rank agents by Elo."""
    from plyground_app.reading.rating_plot import save_rating_plot
    from plyground_app.reading.sources import open_source
    from plyground_cli.views.standings import show_leaderboard

    spec = open_game(game).spec if game else ""
    anchor, elo = rating.anchor_and_elo()
    with open_source(source) as results:
        board = results.leaderboard(
            tournament or 0, spec, anchor=anchor, anchor_elo=elo, prior=rating.prior
        )
        cross = results.cross_table(board) if cross_table else None
    if plot:
        save_rating_plot(board, plot)
    show_leaderboard(board, format, cross)
