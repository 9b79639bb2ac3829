from typing import Annotated

from plyground_app.display import say
from plyground_app.reading.settings import TlsSettings
from plyground_cli.options import Rows, option
from plyground_cli.output import Format, show_result
from plyground_common.documents import Table

_COLUMNS = [
    *("name", "summary", "opening_plies", "chance", "hidden_information", "zero_sum"),
    *("min_utility", "max_utility", "max_moves", "parameters"),
]


def games(
    *,
    server: Annotated[str | None, option("HOST:PORT", "List a referee's games.")] = None,
    tls: TlsSettings,
    format: Rows = Format.TABLE,
) -> None:
    """List the games, with their parameters' defaults."""
    from plyground_app.reading.sources import open_referee
    from plyground_server.results.games import describe_games

    if server:
        with open_referee(tls.address_of(server)) as referee:
            found = referee.games()
    else:
        found = describe_games()
    rows = [vars(g) | {"parameters": ",".join(map("=".join, g.parameters.items()))} for g in found]
    cells = [[row["name"], row["parameters"], row["summary"]] for row in rows]
    show_result(format, [Table(["Game", "Parameters", "Rules"], cells)], found, rows, _COLUMNS)
    if format is Format.TABLE:
        say("A game can also be a Python file, or one of OpenSpiel's: openspiel:go(board_size=7).")
