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
    rating: RatingSettings,
    source: SourceSettings,
    format: Rows = Format.TABLE,
) -> None:
    """Rank agents by Elo."""
    from plyground.v1.results_pb2 import GetLeaderboardRequest
    from plyground_app.reading.sources import open_source
    from plyground_cli.views.standings import show_standings

    game = game and open_game(game).spec
    anchor, elo = rating.anchor_and_elo()
    asked = GetLeaderboardRequest(
        tournament_id=tournament or 0, game=game, anchor=anchor, anchor_elo=elo, prior=rating.prior
    )
    with open_source(source) as results:
        board = results.ask(asked)
        cross = None
        if cross_table:
            from plyground_app.reading.cross_tables import cross_table_of  # It loads NumPy.

            cross = cross_table_of(results, board)
    show_standings(board, format, cross)
