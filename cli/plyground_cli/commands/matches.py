from typing import Annotated

from plyground_app.reading.settings import SourceSettings
from plyground_cli.options import Rows, TournamentId, option
from plyground_cli.output import Format, show_json, show_result


def matches(
    *,
    tournament: TournamentId = None,
    agent: Annotated[
        str, option("NAME", "Only this agent's matches. Or give NAME@VERSION.", "--agent", "-a")
    ] = "",
    source: SourceSettings,
    format: Rows = Format.TABLE,
) -> None:
    """List a tournament's finished matches."""
    from plyground_app.reading.sources import open_source
    from plyground_server.results.matches import CSV_COLUMNS, Match, matches_document

    with open_source(source) as results:
        found = results.matches(tournament or 0, agent)
        if format is Format.JSON:
            show_json([match.summary() for match in found])
        else:
            rows = map(Match.csv_row, found)
            show_result(format, matches_document(found), rows, columns=CSV_COLUMNS)
