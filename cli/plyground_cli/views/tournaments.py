"""Lists of tournaments."""

from collections.abc import Iterable
from typing import Any

from plyground.v1 import tournaments_pb2 as pb
from plyground_cli.output import Format, show, show_csv, show_json, show_table
from plyground_common.wording import brief
from plyground_server.summaries.records import tournament_record

_COLUMNS = [
    "id",
    "name",
    "game",
    "state",
    "open",
    "rounds",
    "matches_played",
    "matches_scheduled",
    "void_attempts",
]


def show_tournaments(tournaments: Iterable[pb.Tournament], format: Format) -> None:
    records = list(map(tournament_record, tournaments))
    if format is Format.JSON:
        show_json(records)
    elif format is Format.CSV:
        show_csv(_COLUMNS, records)
    elif not records:
        show("There is no tournament yet.")
    else:
        show_table([">Id", "Name", "Game", "State", ">Agents", ">Matches"], map(_row, records))


def _row(record: dict[str, Any]) -> list[object]:
    state = record["state"] + (", open" if record["open"] else "")
    matches = f"{record['matches_played']:,} of {record['matches_scheduled']:,}"
    return [
        record["id"],
        record["name"],
        brief(record["game"], 30),
        state,
        len(record["agents"]),
        matches,
    ]
