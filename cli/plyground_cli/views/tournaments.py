"""Lists of tournaments."""

from plyground_cli.output import Format, PlainFormat, show_result
from plyground_server.results.tournaments import Tournament, tournaments_document

_COLUMNS = [
    *("id", "name", "game", "state", "open", "rounds"),
    *("matches_played", "matches_scheduled", "void_attempts"),
]


def show_tournaments(tournaments: list[Tournament], format: Format) -> None:
    show_result(format, tournaments_document(tournaments), tournaments, columns=_COLUMNS)


def show_tournament(tournament: Tournament, format: PlainFormat) -> None:
    show_result(format, tournaments_document([tournament]), tournament)
