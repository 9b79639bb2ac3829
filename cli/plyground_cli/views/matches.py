"""Lists of matches."""

from collections.abc import Iterable
from typing import Any

from plyground.v1 import match_pb2 as pb
from plyground_cli.output import Format, show, show_csv, show_json, show_table
from plyground_server.records import Result

_COLUMNS = ["id", "round", "first", "second", "result", "reason", "detail", "moves"]


def match_record(match: pb.Match) -> dict[str, Any]:
    outcome = match.outcome
    return {
        "id": match.id,
        "tournament": match.tournament_id,
        "round": match.round,
        "game": match.game,
        "first": match.first,
        "first_version": match.first_version,
        "second": match.second,
        "second_version": match.second_version,
        "result": Result[pb.Result.Name(outcome.result).removeprefix("RESULT_")].value,
        "reason": pb.Reason.Name(outcome.reason).removeprefix("REASON_").lower(),
        "detail": outcome.detail,
        "utilities": [outcome.first_utility, outcome.second_utility],
        "opening_plies": match.opening_plies,
        "usage": [_usage_record(match.first_usage), _usage_record(match.second_usage)],
        "moves": [move.text for move in match.moves],
    }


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


def _usage_record(usage: pb.Usage) -> dict[str, float | None]:
    measured = {field.name: value for field, value in usage.ListFields()}
    return {"seconds": 0.0, "cpu_seconds": None, "peak_memory_bytes": None} | measured
