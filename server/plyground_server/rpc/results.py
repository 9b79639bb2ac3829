"""ResultsService: reading results."""

from plyground.v1 import results_pb2 as pb
from plyground.v1.results_pb2_grpc import ResultsServiceServicer
from plyground_server import queries
from plyground_server.messages import games_message
from plyground_server.rpc.access import Context, refusals
from plyground_server.store.threads import Store


class ResultsService(ResultsServiceServicer):
    def __init__(self, store: Store) -> None:
        self._store = store

    async def GetLeaderboard(
        self, request: pb.GetLeaderboardRequest, context: Context
    ) -> pb.GetLeaderboardResponse:
        async with refusals(context):
            return await self._store.read(queries.get_leaderboard, request, may_lag=True)

    async def GetCrossTable(
        self, request: pb.GetCrossTableRequest, context: Context
    ) -> pb.GetCrossTableResponse:
        async with refusals(context):
            return await self._store.read(queries.get_cross_table, request, may_lag=True)

    async def ListMatches(
        self, request: pb.ListMatchesRequest, context: Context
    ) -> pb.ListMatchesResponse:
        async with refusals(context):
            return await self._store.read(queries.list_matches, request)

    async def GetMatch(self, request: pb.GetMatchRequest, context: Context) -> pb.GetMatchResponse:
        async with refusals(context):
            return await self._store.read(queries.get_match, request)

    async def ListGames(
        self, request: pb.ListGamesRequest, context: Context
    ) -> pb.ListGamesResponse:
        return games_message()
