"""Writes stored matches one at a time, so that any number fit in memory."""

import json
from collections.abc import Sequence
from typing import TextIO

from plyground.v1.results_pb2 import GetLeaderboardRequest
from plyground.v1.tournaments_pb2 import GetTournamentRequest
from plyground_app.reading.sources import Source, all_matches, all_tournaments
from plyground_app.result_files.pgn import as_pgn
from plyground_cli.views.matches import CSV_COLUMNS, csv_row
from plyground_common.csv_files import csv_writer
from plyground_common.errors import NotFound
from plyground_server.identity import shown_names
from plyground_server.summaries.records import match_record


def tournament_ids(source: Source, tournament_id: int, game: str, everything: bool) -> list[int]:
    if not game and not everything:
        return [source.ask(GetTournamentRequest(id=tournament_id)).tournament.id]
    ids = [t.id for t in all_tournaments(source) if everything or t.settings.game == game]
    if not ids:
        raise NotFound(f"No tournament has played {game or 'anything'}.")
    return ids


def write_matches(source: Source, ids: Sequence[int], kind: str, stream: TextIO) -> int:
    """Returns how many there were."""
    names = _names(source, ids) if kind == "pgn" else {}
    write_row = csv_writer(CSV_COLUMNS, stream) if kind == "csv" else None
    written = 0
    for match in (match_record(match) for id in ids for match in all_matches(source, id)):
        written += 1
        if write_row:
            write_row(csv_row(match))
        elif kind == "pgn":
            seats = [(match[seat], match[f"{seat}_version"]) for seat in ("first", "second")]
            print(as_pgn(match, *(names.get(seat, seat[0]) for seat in seats)), file=stream)
        else:
            print(json.dumps(match), file=stream)
    return written


def _names(source: Source, ids: Sequence[int]) -> dict[tuple[str, str], str]:
    boards = (source.ask(GetLeaderboardRequest(tournament_id=id)) for id in ids)
    return shown_names({(row.agent, row.version) for board in boards for row in board.standings})
