"""Lists of matches."""

from collections.abc import Iterable
from typing import Any

from plyground.v1 import match_pb2 as pb
from plyground_cli.output import Format, show, show_csv, show_json, show_table
from plyground_server.identity import shown_names
from plyground_server.summaries.records import match_record

CSV_COLUMNS = [
    *("id", "tournament", "round", "game", "first", "first_version", "second", "second_version"),
    *("result", "score", "reason", "detail", "first_utility", "second_utility"),
    *("opening_plies", "moves"),
]
# A spreadsheet may take 1-0 for a date, so the first seat's score stands beside it.
_SCORES = {"1-0": 1, "0-1": 0, "1/2-1/2": 0.5}


def csv_row(record: dict[str, Any]) -> dict[str, Any]:
    utilities = dict(zip(("first_utility", "second_utility"), record["utilities"], strict=True))
    return record | utilities | {"score": _SCORES.get(record["result"])}


def show_matches(matches: Iterable[pb.Match], format: Format) -> None:
    records = list(map(match_record, matches))
    if format is Format.JSON:
        show_json(records)
    elif format is Format.CSV:
        show_csv(CSV_COLUMNS, map(csv_row, records))
    elif not records:
        show("No match has finished yet.")
    else:
        _show_table(records)


def _show_table(records: list[dict[str, Any]]) -> None:
    seats = [[(r[seat], r[f"{seat}_version"]) for seat in ("first", "second")] for r in records]
    names = shown_names([version for both in seats for version in both])
    rows = [
        [
            r["id"],
            r["round"],
            names[first],
            names[second],
            r["result"],
            r["reason"],
            len(r["moves"]),
        ]
        for r, (first, second) in zip(records, seats, strict=True)
    ]
    show_table([">Id", ">Round", "First", "Second", "Result", "Reason", ">Moves"], rows)
