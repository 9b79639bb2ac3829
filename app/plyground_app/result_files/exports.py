"""Writes stored matches one at a time, so that any number of them can be exported."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from typing import TextIO

from plyground_app.events import notify
from plyground_app.inputs.game_files import open_game
from plyground_app.reading.sources import Source, open_source
from plyground_app.result_files.pgn import as_pgn
from plyground_app.result_files.settings import ExportSettings
from plyground_app.saving import writing
from plyground_common.csv_files import write_csv
from plyground_common.errors import NotFound, Refusal
from plyground_common.wording import count
from plyground_server.identity import Pseudonyms, shown_names
from plyground_server.results.match_rows import csv_columns, csv_row
from plyground_server.results.matches import Match


@contextlib.contextmanager
def open_tournaments(
    settings: ExportSettings, *, trust_rules: bool = False
) -> Iterator[tuple[Source, list[int]]]:
    """Yield the source of results, and the ids of the tournaments to export."""
    has_pseudonyms = settings.site or settings.pseudonyms
    pseudonyms = Pseudonyms.chosen(settings.pseudonyms) if has_pseudonyms else Pseudonyms.NOBODY
    with open_source(settings, trust_rules=trust_rules, pseudonyms=pseudonyms) as source:
        yield source, _tournament_ids(source, settings)


def export_matches(
    source: Source, ids: Sequence[int], settings: ExportSettings, stream: TextIO
) -> None:
    """Write the matches to `settings.output`, or to `stream` if no file is named."""
    output, written = settings.output, 0
    widest = max(map(source.tournament, ids), key=lambda tournament: tournament.seats)
    if widest.seats > 2 and settings.file_format == "pgn":
        raise Refusal(
            f"PGN holds matches of two seats, and tournament {widest.id} has {widest.seats}. "
            "Export it as CSV or jsonl."
        )

    def matches() -> Iterator[Match]:
        nonlocal written
        for id in ids:
            for match in source.matches(id):
                written += 1
                yield match

    with writing(output) if output else contextlib.nullcontext(stream) as target:
        if settings.file_format == "jsonl":
            target.writelines(f"{json.dumps(match.summary())}\n" for match in matches())
        elif settings.file_format == "csv":
            write_csv(map(csv_row, matches()), target, csv_columns(widest.seats))
        else:  # PGN has no tag for a version, so a name includes one if the agent has several.
            boards = (source.leaderboard(id, with_retired=True) for id in ids)
            standings = (row for board in boards for row in board.standings)
            names = shown_names({(row.agent, row.version) for row in standings})
            target.writelines(f"{as_pgn(match, names)}\n" for match in matches())
    if output:
        notify(f"Wrote {count(written, 'match', 'matches')} to {output}.")


def _tournament_ids(source: Source, settings: ExportSettings) -> list[int]:
    if not settings.game and not settings.all:
        return [source.tournament(settings.tournament or 0).id]
    game = open_game(settings.game).spec if settings.game else None
    ids = [found.id for found in source.tournaments() if settings.all or found.game == game]
    if not ids:
        raise NotFound(f"No tournament has played {game or 'anything'}.")
    return ids
