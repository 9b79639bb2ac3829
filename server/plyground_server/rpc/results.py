"""ResultsService: reading results."""

from plyground.proofs import hash_token
from plyground.v1 import results_pb2 as pb
from plyground.v1.results_pb2_grpc import ResultsServiceServicer
from plyground_common.errors import NotFound, Unauthenticated
from plyground_server.referee.referee import Referee
from plyground_server.results.games import describe_games
from plyground_server.rpc import answers
from plyground_server.rpc.access import Access, Context, bearer_token, refusals
from plyground_server.rpc.reading import Reader
from plyground_server.rpc.result_messages import game_message
from plyground_server.store import agents

_LIVE_MATCHES = 100


class ResultsService(ResultsServiceServicer):
    def __init__(self, referee: Referee, access: Access) -> None:
        self._referee = referee
        self._access = access
        self._reader = Reader(referee.store, access)

    async def GetLeaderboard(
        self, request: pb.GetLeaderboardRequest, context: Context
    ) -> pb.GetLeaderboardResponse:
        return await self._reader.answer(context, answers.leaderboard, request)

    async def GetCrossTable(
        self, request: pb.GetCrossTableRequest, context: Context
    ) -> pb.GetCrossTableResponse:
        return await self._reader.answer(context, answers.cross_table, request)

    async def ListPairings(
        self, request: pb.ListPairingsRequest, context: Context
    ) -> pb.ListPairingsResponse:
        return await self._reader.answer(context, answers.pairings_page, request)

    async def ListMatches(
        self, request: pb.ListMatchesRequest, context: Context
    ) -> pb.ListMatchesResponse:
        return await self._reader.answer(context, answers.matches_page, request)

    async def GetMatch(self, request: pb.GetMatchRequest, context: Context) -> pb.GetMatchResponse:
        return await self._reader.answer(context, answers.match, request)

    async def ListLiveMatches(
        self, request: pb.ListLiveMatchesRequest, context: Context
    ) -> pb.ListLiveMatchesResponse:
        snapshots = self._referee.live_matches(_LIVE_MATCHES)
        live = await self._reader.answer(context, answers.live_matches, snapshots)
        return pb.ListLiveMatchesResponse(matches=live)

    async def GetLiveMatch(
        self, request: pb.GetLiveMatchRequest, context: Context
    ) -> pb.GetLiveMatchResponse:
        async with refusals(context):
            snapshot = self._referee.live_match(request.id)
            if snapshot is None:
                raise NotFound(f"Match {request.id} is not in play. If it is over, use GetMatch.")
        (live,) = await self._reader.answer(context, answers.live_matches, [snapshot])
        return pb.GetLiveMatchResponse(match=live)

    async def GetMatchLogs(
        self, request: pb.GetMatchLogsRequest, context: Context
    ) -> pb.GetMatchLogsResponse:
        async with refusals(context):
            agent = await self._agent_calling(context)
        return await self._reader.answer(context, answers.logs, request.id, only_of=agent)

    async def ListGames(
        self, request: pb.ListGamesRequest, context: Context
    ) -> pb.ListGamesResponse:
        return pb.ListGamesResponse(games=map(game_message, describe_games()))

    async def _agent_calling(self, context: Context) -> str | None:
        """The name of the agent whose token the caller bears, or None for the admin."""
        token = bearer_token(context, "the admin's token or an agent's")
        if self._access.is_admin(token):
            return None
        name = await self._referee.store.read_for_client(agents.name_of_token, hash_token(token))
        if name is None:
            raise Unauthenticated("That is neither the admin's token nor an agent's.")
        return name
