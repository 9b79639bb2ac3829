"""Leaderboards and cross-tables."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from plyground.v1 import results_pb2 as pb
from plyground_cli.output import Format, brief, count, show, show_csv, show_json, show_table

_COLUMNS = ["agent", "version", "elo", "elo_low", "elo_high", "wins", "draws", "losses", "bound"]
_CROSS_COLUMNS = ["agent", "version", "opponent", "opponent_version", "wins", "draws", "losses"]
_BOUNDS = {pb.BOUND_AT_LEAST: "at_least", pb.BOUND_AT_MOST: "at_most"}


def show_standings(
    board: pb.GetLeaderboardResponse, format: Format, cross: pb.GetCrossTableResponse | None = None
) -> None:
    standings = [
        {column: getattr(row, column) for column in _COLUMNS} | {"bound": _BOUNDS.get(row.bound)}
        for row in board.standings
    ]
    columns = _COLUMNS
    if has_means := any(row.HasField("mean_utility") for row in board.standings):
        columns = [*_COLUMNS, "mean_utility"]
        for record, row in zip(standings, board.standings, strict=True):
            record["mean_utility"] = row.mean_utility if row.HasField("mean_utility") else None
    if format is Format.JSON:
        result = {
            "tournament": board.tournament_id or None,
            "game": board.game,
            "matches": board.matches,
            "first_move_advantage": round(board.first_move_advantage, 2),
            "standings": standings,
        }
        show_json(result | ({"cross_table": _cells(cross)} if cross else {}))
    elif format is Format.CSV:
        show_csv(*((_CROSS_COLUMNS, _cells(cross)) if cross else (columns, standings)))
    else:
        _show_leaderboard(board, has_means)
        if cross and cross.rows:
            _show_cross_table(cross)


def _show_leaderboard(board: pb.GetLeaderboardResponse, has_means: bool) -> None:
    scope = f"Tournament {board.tournament_id}" if board.tournament_id else "All tournaments"
    show(f"{scope}: {brief(board.game)}, {count(board.matches, 'match', 'matches')}")
    if not board.standings:
        show("Nobody has entered yet.")
        return
    headings = [">#", "Agent", ">Elo", ">95% interval", ">Won", ">Drawn", ">Lost", ">Score"]
    named = zip(_names(board.standings), board.standings, strict=True)
    rows = [[place, name, *_figures(row)] for place, (name, row) in enumerate(named, 1)]
    if has_means:
        headings.append(">Mean utility")
        for cells, row in zip(rows, board.standings, strict=True):
            cells.append(f"{row.mean_utility:.2f}" if row.HasField("mean_utility") else "-")
    show_table(headings, rows)
    if any(row.bound for row in board.standings):
        show("With all of the points or none, a rating is only a bound.")


def _figures(row: pb.Standing) -> list[object]:
    played = row.wins + row.draws + row.losses
    if not played:
        return ["-", "unrated", 0, 0, 0, "-"]
    interval = {
        pb.BOUND_AT_LEAST: f"{row.elo_low:.0f} or more",
        pb.BOUND_AT_MOST: f"{row.elo_high:.0f} or less",
    }.get(row.bound, f"{row.elo_low:.0f} to {row.elo_high:.0f}")
    score = (row.wins + row.draws / 2) / played
    return [f"{row.elo:.0f}", interval, row.wins, row.draws, row.losses, f"{score:.1%}"]


def _show_cross_table(cross: pb.GetCrossTableResponse) -> None:
    places = range(len(cross.rows))
    rows = []
    for place, name, row in zip(places, _names(cross.rows), cross.rows, strict=True):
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


def _names(rows: Sequence[pb.Standing] | Sequence[pb.CrossTableRow]) -> list[str]:
    """A version is shown only where an agent has several."""
    versions = Counter(row.agent for row in rows)
    return [row.agent if versions[row.agent] == 1 else f"{row.agent}@{row.version}" for row in rows]
