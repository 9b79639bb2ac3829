"""The commands that list results."""

from pathlib import Path
from typing import Annotated

import typer

from plyground_app.inputs.game_files import open_game
from plyground_app.reading.settings import (
    DatabaseSettings,
    RankingSettings,
    RatingSettings,
    SourceSettings,
)
from plyground_cli.options import Rows, TournamentId, flag, option
from plyground_cli.output import Format, show_json, show_result
from plyground_common.documents import Table
from plyground_common.errors import Refusal


def leaderboard(
    *,
    tournament: TournamentId = None,
    game: Annotated[str, option("GAME", "Rate all its tournaments together.", "--game", "-g")] = "",
    cross_table: Annotated[
        bool,
        flag("--cross-table", "Add each agent's results against each other, and Swiss rounds."),
    ] = False,
    retired: Annotated[bool, flag("--retired", "List a ladder's retired versions too.")] = False,
    plot: Annotated[
        Path | None, option("FILE.svg", "Draw what is ranked, with its intervals.")
    ] = None,
    ranking: RankingSettings,
    rating: RatingSettings,
    source: SourceSettings,
    format: Rows = Format.TABLE,
) -> None:
    """Rank agents by Elo, or by mean utility."""
    from plyground_app.reading.sources import open_source
    from plyground_cli.views.standings import say_if_unfinished, show_leaderboard

    spec = open_game(game).spec if game else ""
    anchor, elo = rating.anchor_and_elo()
    with open_source(source) as results:
        board = results.leaderboard(
            tournament or 0,
            spec,
            anchor=anchor,
            anchor_elo=elo,
            prior=rating.prior,
            rank_by=ranking.rank_by,
            with_retired=retired,
        )
        cross = results.cross_table(board) if cross_table else None
        shown = results.tournament(board.tournament) if board.tournament else None
    if plot:
        from plyground_app.reading.rating_plot import save_rating_plot

        save_rating_plot(board, plot)
    show_leaderboard(board, format, cross)
    if shown:
        say_if_unfinished(shown)


def matches(
    *,
    tournament: TournamentId = None,
    agent: Annotated[
        str, option("NAME", "Only this agent's matches. Or give NAME@VERSION.", "--agent", "-a")
    ] = "",
    lost: Annotated[bool, flag("--lost", "Only the matches that --agent lost.")] = False,
    source: SourceSettings,
    format: Rows = Format.TABLE,
) -> None:
    """List a tournament's finished matches.

    Example: plyground matches --agent mine --lost
    """
    from plyground_app.reading.sources import open_source
    from plyground_server.results.match_lists import matches_document
    from plyground_server.results.match_rows import csv_columns, csv_row

    if lost and not agent:
        raise Refusal("--lost lists one agent's losses. Add --agent NAME.")
    with open_source(source) as results:
        found = results.matches(tournament or 0, agent, lost=lost)
        if format is Format.JSON:
            show_json([match.summary() for match in found])
        else:
            columns = csv_columns(results.tournament(tournament or 0).seats, agent)
            rows = (csv_row(match, agent) for match in found)
            show_result(format, matches_document(found, agent, lost), rows, columns=columns)


def versions(
    *,
    name: Annotated[
        str, typer.Argument(help="List only this agent's versions.", show_default=False)
    ] = "",
    database: DatabaseSettings,
    format: Rows = Format.TABLE,
) -> None:
    """List agents' versions, newest first. To enter a stored one again, give it as NAME@VERSION."""
    from plyground_app.reading.sources import open_database

    with open_database(database.db) as source:
        found = source.versions(name)
    rows = [
        [f"{v.agent}@{v.version}", "stored" if v.stored else "remote", v.last_used] for v in found
    ]
    table = Table(["Version", "Code", "Last used"], rows)
    show_result(format, [table], found, columns=["agent", "version", "stored", "last_used"])
