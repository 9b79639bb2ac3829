"""Matches, tournaments and standings as JSON gives them."""

from collections import Counter
from typing import Any

from plyground.v1 import match_pb2, results_pb2, tournaments_pb2
from plyground_games.outcomes import Reason, Result
from plyground_server.ratings.totals import Record

STANDING_COLUMNS = [
    "agent",
    "version",
    "elo",
    "elo_low",
    "elo_high",
    "wins",
    "draws",
    "losses",
    "group",
    "tier",
    "reference",
    "retired",
]
_BOUNDS = {results_pb2.BOUND_AT_LEAST: "at_least", results_pb2.BOUND_AT_MOST: "at_most"}
_RESULTS = {match_pb2.Result.Value(f"RESULT_{result.name}"): result.value for result in Result}
_REASONS = {match_pb2.Reason.Value(f"REASON_{reason.name}"): reason.value for reason in Reason}


def match_record(match: match_pb2.Match) -> dict[str, Any]:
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
        "result": _RESULTS.get(outcome.result),
        "reason": _REASONS.get(outcome.reason),
        "detail": outcome.detail,
        "utilities": [outcome.first_utility, outcome.second_utility],
        "opening_plies": match.opening_plies,
        "usage": [_usage_record(match.first_usage), _usage_record(match.second_usage)],
        "moves": [move.text for move in match.moves],
    }


def tournament_record(tournament: tournaments_pb2.Tournament) -> dict[str, Any]:
    settings = tournament.settings
    state = (
        tournaments_pb2.TournamentState.Name(tournament.state)
        .removeprefix("TOURNAMENT_STATE_")
        .lower()
    )
    return {
        "id": tournament.id,
        "name": settings.name,
        "game": settings.game,
        "state": state,
        "open": settings.open and not tournament.closed and state in ("running", "paused"),
        "rounds": settings.rounds,
        "matches_played": tournament.matches_played,
        "matches_scheduled": tournament.matches_scheduled,
        "void_attempts": tournament.void_attempts,
        "agents": list(tournament.agents),
        "references": list(tournament.references),
    }


def places_in(board: results_pb2.GetLeaderboardResponse) -> list[int]:
    """Each standing's place within its group, from 1. Equal ratings share the higher place."""
    has_groups = any(row.group > 1 for row in board.standings)
    seen: Counter[int] = Counter()
    places: dict[tuple[int, float], int] = {}
    found = []
    for row in board.standings:
        seen[group := row.group if has_groups else 0] += 1
        found.append(places.setdefault((row.group, row.elo), seen[group]))
    return found


def standing_records(board: results_pb2.GetLeaderboardResponse) -> list[dict[str, Any]]:
    has_means = any(row.HasField("mean_utility") for row in board.standings)
    optional: list[Any] = ["superiority", *["mean_utility"] * has_means]
    return [
        {column: getattr(row, column) for column in STANDING_COLUMNS}
        | {"score": Record(row.wins, row.draws, row.losses).score, "bound": _BOUNDS.get(row.bound)}
        | {column: getattr(row, column) if row.HasField(column) else None for column in optional}
        for row in board.standings
    ]


def _usage_record(usage: match_pb2.Usage) -> dict[str, float | None]:
    measured = {field.name: value for field, value in usage.ListFields()}
    return {"seconds": 0.0, "cpu_seconds": None, "peak_memory_bytes": None} | measured
