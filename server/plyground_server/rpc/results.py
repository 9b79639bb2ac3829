"""ResultsService: reading results."""

from itertools import islice

from plyground.proofs import hash_token
from plyground.v1 import results_pb2 as pb
from plyground.v1.results_pb2_grpc import ResultsServiceServicer
from plyground_common.errors import NotFound, Unauthenticated
from plyground_server import queries
from plyground_server.messages import games_message
from plyground_server.queries.live import with_shown_names
from plyground_server.referee.referee import Referee
from plyground_server.rpc.access import Access, Context, bearer_token, refusals
from plyground_server.rpc.reading import Reader
from plyground_server.store import agents

_LIVE_MATCHES = 100


class ResultsService(ResultsServiceServicer):
    def __init__(self, referee: Referee, access: Access) -> None:
        self._store = referee.store
        self._tables = referee.floor.tables
        self._access = access
        self._reader = Reader(referee.store, access)

    async def GetLeaderboard(
        self, request: pb.GetLeaderboardRequest, context: Context
    ) -> pb.GetLeaderboardResponse:
        async with refusals(context):
            return await self._reader.answer(
                context, queries.get_leaderboard, request, may_lag=True
            )

    async def GetCrossTable(
        self, request: pb.GetCrossTableRequest, context: Context
    ) -> pb.GetCrossTableResponse:
        async with refusals(context):
            return await self._reader.answer(
                context, queries.get_cross_table, request, may_lag=True
            )

    async def ListPairings(
        self, request: pb.ListPairingsRequest, context: Context
    ) -> pb.ListPairingsResponse:
        async with refusals(context):
            return await self._reader.answer(context, queries.list_pairings, request)

    async def ListMatches(
        self, request: pb.ListMatchesRequest, context: Context
    ) -> pb.ListMatchesResponse:
        async with refusals(context):
            return await self._reader.answer(context, queries.list_matches, request)

    async def GetMatch(self, request: pb.GetMatchRequest, context: Context) -> pb.GetMatchResponse:
        async with refusals(context):
            return await self._reader.answer(context, queries.get_match, request)

    async def ListLiveMatches(
        self, request: pb.ListLiveMatchesRequest, context: Context
    ) -> pb.ListLiveMatchesResponse:
        async with refusals(context):
            tables = islice(self._tables.values(), _LIVE_MATCHES)
            live = [table.for_spectators(with_moves=False) for table in tables]
            shown = await self._reader.answer(context, with_shown_names, live)
            return pb.ListLiveMatchesResponse(matches=shown)

    async def GetLiveMatch(
        self, request: pb.GetLiveMatchRequest, context: Context
    ) -> pb.GetLiveMatchResponse:
        async with refusals(context):
            if request.id not in self._tables:
                raise NotFound(f"Match {request.id} is not in play. If it is over, use GetMatch.")
            live = self._tables[request.id].for_spectators(with_moves=True)
            (shown,) = await self._reader.answer(context, with_shown_names, [live])
            return pb.GetLiveMatchResponse(match=shown)

    async def GetMatchLogs(
        self, request: pb.GetMatchLogsRequest, context: Context
    ) -> pb.GetMatchLogsResponse:
        async with refusals(context):
            token = bearer_token(context, "the admin's token or an agent's")
            if self._access.is_admin(token):
                return await self._reader.answer(context, queries.get_match_logs, request)
            name = await self._store.answer(agents.name_of_token, hash_token(token))
            if name is None:
                raise Unauthenticated("That is neither the admin's token nor an agent's.")
            return await self._reader.answer(context, queries.get_match_logs, request, only_of=name)

    async def ListGames(
        self, request: pb.ListGamesRequest, context: Context
    ) -> pb.ListGamesResponse:
        return games_message()
