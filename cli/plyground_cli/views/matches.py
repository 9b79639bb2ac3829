"""Lists of matches."""

from collections.abc import Iterable

from plyground.v1 import match_pb2 as pb
from plyground_cli.output import Format, show, show_csv, show_json, show_table
from plyground_server.summaries.records import match_record

_COLUMNS = ["id", "round", "first", "second", "result", "reason", "detail", "moves"]


def show_matches(matches: Iterable[pb.Match], format: Format) -> None:
    records = list(map(match_record, matches))
    if format is Format.JSON:
        show_json(records)
    elif format is Format.CSV:
        show_csv(_COLUMNS, records)
    elif not records:
        show("No match has finished yet.")
    else:
        show_table(
            [">Id", ">Round", "First", "Second", "Result", "Reason", ">Moves"],
            [[*(record[key] for key in _COLUMNS[:6]), len(record["moves"])] for record in records],
        )
