from typing import Annotated

from plyground_app.reading.settings import SourceSettings
from plyground_cli.options import Rows, TournamentId, option
from plyground_cli.output import Format


def matches(
    *,
    tournament: TournamentId = None,
    agent: Annotated[
        str, option("NAME", "Only its matches; or NAME@VERSION's.", "--agent", "-a")
    ] = "",
    source: SourceSettings,
    format: Rows = Format.TABLE,
) -> None:
    """List a tournament's finished matches."""
    from plyground_app.reading.sources import all_matches, open_source
    from plyground_cli.views.matches import show_matches

    with open_source(source) as results:
        show_matches(all_matches(results, tournament or 0, agent), format)
