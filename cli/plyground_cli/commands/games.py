from typing import Annotated

from plyground_app.display import say
from plyground_app.reading.settings import TlsSettings
from plyground_cli.options import Rows, option
from plyground_cli.output import Format, show_csv, show_json, show_table

_TRAITS = ["chance", "hidden_information", "zero_sum", "min_utility", "max_utility", "max_moves"]


def games(
    *,
    server: Annotated[str | None, option("HOST:PORT", "List a referee's games.")] = None,
    tls: TlsSettings,
    format: Rows = Format.TABLE,
) -> None:
    """List the games, with their parameters' defaults."""
    from plyground.v1.results_pb2 import ListGamesRequest
    from plyground_app.reading.sources import open_referee
    from plyground_server.messages import games_message

    if server:
        with open_referee(tls.address_of(server)) as referee:
            found = referee.ask(ListGamesRequest()).games
    else:
        found = games_message().games

    columns = ["name", "summary", "opening_plies", *_TRAITS]
    records = [
        {column: getattr(game, column) for column in columns}
        | {"parameters": dict(sorted(game.parameters.items()))}
        for game in found
    ]
    if format is Format.JSON:
        show_json(records)
        return
    for record in records:
        record["parameters"] = ",".join(map("=".join, record["parameters"].items()))
    if format is Format.CSV:
        show_csv([*columns, "parameters"], records)
    else:
        rows = [[record["name"], record["parameters"], record["summary"]] for record in records]
        show_table(["Game", "Parameters", "Rules"], rows)
        say("A game can also be a Python file, or one of OpenSpiel's: openspiel:go(board_size=7).")
