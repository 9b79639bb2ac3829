"""Matches as rows of CSV."""

from typing import Any

from plyground_games.move_lists import join_moves
from plyground_games.outcomes import Result
from plyground_games.seats import ALL_SEATS
from plyground_server.results.matches import Match

_TWO_SEAT_COLUMNS = [
    *("id", "tournament", "round", "game", "first", "first_version", "second", "second_version"),
    *("result", "score", "reason", "detail", "first_utility", "second_utility"),
    *("opening_plies", "moves"),
]
# What follows a seat's name in a column's heading, by the field of `SeatResult` that it holds.
_SUFFIXES = {"agent": ""} | {key: f"_{key}" for key in ("version", "utility", "place", "reason")}
# A spreadsheet may take 1-0 for a date, so CSV also gives the first seat's score.
_SCORES = {Result.FIRST_WINS: 1, Result.SECOND_WINS: 0, Result.DRAW: 0.5}


def csv_columns(seats: int, agent: str = "") -> list[str]:
    """The columns for matches of up to this many seats, or for one agent's."""
    own = ["agent_outcome", "agent_seat"] if agent else []
    if seats <= 2:
        return _TWO_SEAT_COLUMNS + own
    by_seat = [seat.word + suffix for seat in ALL_SEATS[:seats] for suffix in _SUFFIXES.values()]
    return list(dict.fromkeys(_TWO_SEAT_COLUMNS + by_seat + own))


_EMPTY_ROW = dict.fromkeys(csv_columns(len(ALL_SEATS)))


def csv_row(match: Match, agent: str = "") -> dict[str, Any]:
    """A value for every column, which is None for a seat that the match lacks."""
    row = _EMPTY_ROW | match.summary()
    row["moves"] = join_moves(match.moves)
    row["score"] = _SCORES.get(match.result) if match.result else None
    for seat, result in zip(ALL_SEATS, match.seats, strict=False):
        row |= {seat.word + suffix: getattr(result, key) for key, suffix in _SUFFIXES.items()}
    if agent:
        own = match.seats_of(agent)
        row |= {"agent_outcome": [seat.outcome for seat in own.values()], "agent_seat": list(own)}
    return row
