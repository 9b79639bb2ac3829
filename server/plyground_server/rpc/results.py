"""ResultsService: reading results."""

from plyground.v1 import results_pb2 as pb
from plyground.v1.results_pb2_grpc import ResultsServiceServicer
from plyground_server import queries
from plyground_server.errors import Unauthenticated
from plyground_server.identity import hash_token
from plyground_server.messages import games_message
from plyground_server.rpc.access import Access, Context, bearer_token, refusals
from plyground_server.store import agents
from plyground_server.store.threads import Store


class ResultsService(ResultsServiceServicer):
    def __init__(self, store: Store, access: Access) -> None:
        self._store = store
        self._access = access

    async def GetLeaderboard(
        self, request: pb.GetLeaderboardRequest, context: Context
    ) -> pb.GetLeaderboardResponse:
        async with refusals(context):
            return await self._store.answer(queries.get_leaderboard, request, may_lag=True)

    async def GetCrossTable(
        self, request: pb.GetCrossTableRequest, context: Context
    ) -> pb.GetCrossTableResponse:
        async with refusals(context):
            return await self._store.answer(queries.get_cross_table, request, may_lag=True)

    async def ListMatches(
        self, request: pb.ListMatchesRequest, context: Context
    ) -> pb.ListMatchesResponse:
        async with refusals(context):
            return await self._store.answer(queries.list_matches, request)

    async def GetMatch(self, request: pb.GetMatchRequest, context: Context) -> pb.GetMatchResponse:
        async with refusals(context):
            return await self._store.answer(queries.get_match, request)

    async def GetMatchLogs(
        self, request: pb.GetMatchLogsRequest, context: Context
    ) -> pb.GetMatchLogsResponse:
        async with refusals(context):
            token = bearer_token(context, "the admin's token or an agent's")
            if self._access.is_admin(token):
                return await self._store.answer(queries.get_match_logs, request)
            name = await self._store.answer(agents.name_of_token, hash_token(token))
            if name is None:
                raise Unauthenticated("That is neither the admin's token nor an agent's.")
            return await self._store.answer(queries.get_match_logs, request, only_of=name)

    async def ListGames(
        self, request: pb.ListGamesRequest, context: Context
    ) -> pb.ListGamesResponse:
        return games_message()
