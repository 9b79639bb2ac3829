"""Writes stored matches one at a time, so that any number fit in memory."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, TextIO

from plyground.v1.results_pb2 import GetLeaderboardRequest
from plyground.v1.tournaments_pb2 import GetTournamentRequest
from plyground_cli.output import csv_writer
from plyground_cli.result_files.pgn import as_pgn
from plyground_cli.sources import Source, all_matches, all_tournaments
from plyground_server.errors import NotFound
from plyground_server.summaries.records import match_record

_COLUMNS = [
    *("id", "tournament", "round", "game", "first", "first_version", "second", "second_version"),
    *("result", "score", "reason", "first_utility", "second_utility", "opening_plies", "moves"),
]
# A spreadsheet may take 1-0 for a date, so the first seat's score stands beside it.
_SCORES = {"1-0": 1, "0-1": 0, "1/2-1/2": 0.5}


def tournament_ids(source: Source, tournament_id: int, game: str, everything: bool) -> list[int]:
    if not game and not everything:
        return [source.ask(GetTournamentRequest(id=tournament_id)).tournament.id]
    ids = [t.id for t in all_tournaments(source) if everything or t.settings.game == game]
    if not ids:
        raise NotFound(f"No tournament has played {game or 'anything'}.")
    return ids


def write_matches(source: Source, ids: Sequence[int], kind: str, stream: TextIO) -> int:
    """Returns how many there were."""
    versions = _count_versions(source, ids) if kind == "pgn" else Counter()
    write_row = csv_writer(_COLUMNS, stream) if kind == "csv" else None

    def name(match: dict[str, Any], seat: str) -> str:
        return (
            f"{match[seat]}@{match[f'{seat}_version']}"
            if versions[match[seat]] > 1
            else str(match[seat])
        )

    written = 0
    for match in (match_record(match) for id in ids for match in all_matches(source, id)):
        written += 1
        if write_row:
            first, second = match["utilities"]
            score = _SCORES.get(match["result"])
            write_row(match | {"score": score, "first_utility": first, "second_utility": second})
        elif kind == "pgn":
            print(as_pgn(match, name(match, "first"), name(match, "second")), file=stream)
        else:
            print(json.dumps(match), file=stream)
    return written


def _count_versions(source: Source, ids: Sequence[int]) -> Counter[str]:
    boards = (source.ask(GetLeaderboardRequest(tournament_id=id)) for id in ids)
    return Counter(
        agent for agent, _ in {(s.agent, s.version) for b in boards for s in b.standings}
    )
