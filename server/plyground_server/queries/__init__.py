"""What every reader shares. Each query takes a session and a request, and returns its response."""

from collections.abc import Callable
from typing import Any

from plyground.v1 import results_pb2, tournaments_pb2
from plyground_server.queries.matches import get_match, get_match_logs, list_matches
from plyground_server.queries.pairings import list_pairings
from plyground_server.queries.standings import get_cross_table, get_leaderboard
from plyground_server.queries.tournaments import get_tournament, list_tournaments, watch_tournament

QUERIES: dict[type, Callable[[Any, Any], Any]] = {
    results_pb2.GetCrossTableRequest: get_cross_table,
    results_pb2.GetLeaderboardRequest: get_leaderboard,
    results_pb2.GetMatchRequest: get_match,
    results_pb2.GetMatchLogsRequest: get_match_logs,
    results_pb2.ListMatchesRequest: list_matches,
    results_pb2.ListPairingsRequest: list_pairings,
    tournaments_pb2.GetTournamentRequest: get_tournament,
    tournaments_pb2.ListTournamentsRequest: list_tournaments,
}
