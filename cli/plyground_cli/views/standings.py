"""Leaderboards and cross-tables."""

from itertools import chain
from typing import Any

from plyground.v1 import results_pb2 as pb
from plyground_cli.output import Format, show, show_csv, show_json, show_result, show_table
from plyground_common.wording import brief, count
from plyground_server.ratings.totals import Record
from plyground_server.results.cross_tables import CrossTable
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.standings import has_mean_utilities
from plyground_server.summaries.notes import names_of, notes_on
from plyground_server.summaries.records import STANDING_COLUMNS, places_in, standing_records

_COLUMNS = [
    *("agent", "version", "elo", "elo_low", "elo_high", "wins", "draws", "losses"),
    *("group", "tier", "reference", "retired", "score", "bound", "superiority"),
]
_CROSS_COLUMNS = ["agent", "version", "opponent", "opponent_version", "wins", "draws", "losses"]


def show_standings(
    board: pb.GetLeaderboardResponse, format: Format, cross: pb.GetCrossTableResponse | None = None
) -> None:
    has_means = any(row.HasField("mean_utility") for row in board.standings)
    columns = [*STANDING_COLUMNS, "score", "bound", "superiority", *["mean_utility"] * has_means]
    standings = standing_records(board)
    if format is Format.JSON:
        show_json(board_record(board) | ({"cross_table": _cells(cross)} if cross else {}))
    elif format is Format.CSV:
        show_csv(*((_CROSS_COLUMNS, _cells(cross)) if cross else (columns, standings)))
    else:
        _show_leaderboard(board, has_means)
        if cross and cross.rows:
            _show_cross_table(cross)


def board_record(board: pb.GetLeaderboardResponse) -> dict[str, Any]:
    return {
        "tournament": board.tournament_id or None,
        "game": board.game or None,
        "matches": board.matches,
        "distinct_matches": board.distinct_matches,
        "first_move_advantage": round(board.first_move_advantage, 2) + 0,
        "standings": standing_records(board),
        "circle": [names_of(board.standings)[place] for place in board.circle],
        "notes": list(notes_on(board)),
    }


def _show_leaderboard(board: pb.GetLeaderboardResponse, has_means: bool) -> None:
    matches = count(board.matches, "match", "matches")
    scope = f"Tournament {board.tournament_id}" if board.tournament_id else "All tournaments"
    advantage = f"The first move is worth {board.first_move_advantage:z.0f} Elo."
    show(f"{scope}: {brief(board.game)}, {matches}" if board.game else f"{matches}. {advantage}")
    if not board.standings:
        show("Nobody has entered yet.")
        return
    has_groups = any(row.group > 1 for row in board.standings)
    headings = [">Group"] * has_groups + [">#", "Agent", ">Elo", ">95% interval"]
    headings += [">Won", ">Drawn", ">Lost", ">Score", ">LOS"] + [">Mean utility"] * has_means
    rows, names = [], names_of(board.standings)
    for name, place, row in zip(names, places_in(board), board.standings, strict=True):
        mean = f"{row.mean_utility:.2f}" if row.HasField("mean_utility") else "-"
        rows.append(
            [
                *[row.group or "-"] * has_groups,
                place,
                name + " (reference)" * row.reference + " (retired)" * row.retired,
                *_figures(row),
                _likelihood(row),
                *[mean] * has_means,
            ]
        )
    show_table(headings, rows)
    if any(row.HasField("superiority") for row in board.standings):
        show("LOS is the likelihood that it is stronger than the next.")
    for note in notes_on(board):
        show(note)


def _likelihood(row: pb.Standing) -> str:
    if not row.HasField("superiority"):
        return "-"
    return ">99%" if row.superiority > 0.99 else f"{row.superiority:.0%}"


def _figures(row: pb.Standing) -> list[object]:
    if (score := Record(row.wins, row.draws, row.losses).score) is None:
        return ["-", "unrated", 0, 0, 0, "-"]
    interval = {
        pb.BOUND_AT_LEAST: f"{row.elo_low:z.0f} or more",
        pb.BOUND_AT_MOST: f"{row.elo_high:z.0f} or less",
    }.get(row.bound, f"{row.elo_low:z.0f} to {row.elo_high:z.0f}")
    return [
        f"{row.elo:z.0f}",
        "anchor" if row.anchored and not row.bound else interval,
        row.wins,
        row.draws,
        row.losses,
        f"{score:.1%}",
    ]


def _show_cross_table(cross: pb.GetCrossTableResponse) -> None:
    places = range(len(cross.rows))
    rows = []
    for place, name, row in zip(places, names_of(cross.rows), cross.rows, strict=True):
        records = {cell.opponent: f"{cell.wins}-{cell.draws}-{cell.losses}" for cell in row.cells}
        rows.append([place + 1, name, *(records.get(opponent, ".") for opponent in places)])
    show("\nWon-drawn-lost against each:")
    show_table([">#", "Agent", *(f">{place + 1}" for place in places)], rows)


def _cells(cross: pb.GetCrossTableResponse) -> list[dict[str, Any]]:
    return [
        {
            "agent": row.agent,
            "version": row.version,
            "opponent": cross.rows[cell.opponent].agent,
            "opponent_version": cross.rows[cell.opponent].version,
            "wins": cell.wins,
            "draws": cell.draws,
            "losses": cell.losses,
        }
        for row in cross.rows
        for cell in row.cells
    ]


def show_leaderboard(board: Leaderboard, format: Format, cross: CrossTable | None = None) -> None:
    if cross is None:
        columns = list(_COLUMNS)
        if has_mean_utilities(board.standings):
            columns.append("mean_utility")
        show_result(format, board.document(), board, board.standings, columns)
        return
    cells = cross.cells() if format in (Format.JSON, Format.CSV) else []
    document = chain(board.document(), [""], cross.document())
    show_result(format, document, vars(board) | {"cross_table": cells}, cells, _CROSS_COLUMNS)
