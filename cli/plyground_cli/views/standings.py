"""Leaderboards and cross-tables."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain, zip_longest
from typing import Any

from plyground_app.display import say
from plyground_app.remarking.remarks import Remark
from plyground_cli.output import Format, show_result
from plyground_common.documents import Document, Table
from plyground_games.seats import ALL_SEATS
from plyground_server.records import ScheduleKind, State
from plyground_server.results.cross_tables import CrossTable
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.standings import Standing, has_mean_utilities
from plyground_server.results.tournaments import Tournament

_COLUMNS = [
    *("agent", "version", "elo", "elo_low", "elo_high", "wins", "draws", "losses"),
    *("group", "tier", "reference", "retired", "score", "bound", "superiority"),
]
_OF_SCHEDULE = {
    ScheduleKind.SWISS: ["points", "buchholz", "sonneborn_berger"],
    ScheduleKind.KNOCKOUT: ["seed", "stage"],
}
_COUNTS = ("wins", "draws", "losses")
_BY_SEAT = [f"{seat.word}_{key}" for seat in ALL_SEATS for key in _COUNTS]
_CROSS_COLUMNS = ["agent", "version", "opponent", "opponent_version", "wins", "draws", "losses"]


def show_standings(
    board: Leaderboard, format: Format, payoffs: CrossTable | None, remarks: Sequence[Remark]
) -> None:
    """Show the end of a run. CSV holds one table, which is the leaderboard."""
    show_leaderboard(board, format, None if format is Format.CSV else payoffs, remarks=remarks)


def show_leaderboard(
    board: Leaderboard, format: Format, cross: CrossTable | None = None, **more_json: Any
) -> None:
    data = vars(board) | more_json
    if cross is None:
        columns = list(_COLUMNS)
        if has_mean_utilities(board.standings):
            columns += ["mean_utility", "utility_low", "utility_high"]
        columns += ["place", "best_place", "worst_place", *_OF_SCHEDULE.get(board.schedule, [])]
        columns += _BY_SEAT[: board.seats * len(_COUNTS)]
        show_result(format, board.document(), data, map(_csv_row, board.standings), columns)
        return
    cells = cross.cells() if format in (Format.JSON, Format.CSV) else []
    document = chain(board.document(), _swiss_rounds(board), [""], cross.document())
    columns = (
        [*_CROSS_COLUMNS, "mean_utility"] if has_mean_utilities(board.standings) else _CROSS_COLUMNS
    )
    show_result(format, document, data | {"cross_table": cells}, cells, columns)


def say_if_unfinished(tournament: Tournament) -> None:
    if tournament.state is State.FINISHED and not tournament.lacks_matches:
        return
    state = "cancelled" if tournament.state is State.CANCELLED else "unfinished"
    if tournament.open:
        state = "still open"
    say(f"Tournament {tournament.id} is {state}: {tournament.progress} matches have been played.")


def _csv_row(standing: Standing) -> dict[str, object]:
    counts = [getattr(record, key) for record in standing.by_seat for key in _COUNTS]
    return asdict(standing) | dict(zip_longest(_BY_SEAT, counts))


def _swiss_rounds(board: Leaderboard) -> Document:
    if board.schedule is not ScheduleKind.SWISS or not board.stages:
        return []
    names = {row.version_id: row.name for row in board.standings}
    rows = [
        (
            round,
            " against ".join(names[id] for id in tie.version_ids),
            "-".join(f"{points:.3g}" for points in tie.points) if tie.matches else "",
            tie.note or ("" if tie.is_over else "unfinished"),
        )
        for round, ties in enumerate(board.stages, 1)
        for tie in ties
    ]
    return ["", Table([">Round", "Agents", ">Points", "Remarks"], rows)]
