"""ResultsService: reading results."""

from plyground.v1 import results_pb2 as pb
from plyground.v1.results_pb2_grpc import ResultsServiceServicer
from plyground_common.errors import NotFound
from plyground_server.queries.live import names_to_show
from plyground_server.referee.tournament import Tournament
from plyground_server.results.games import describe_games
from plyground_server.rpc import answers
from plyground_server.rpc.access import Context, refusals
from plyground_server.rpc.match_messages import message_of
from plyground_server.rpc.reading import ReadingService, answered_by

_LIVE_MATCHES = 100


class ResultsService(ReadingService, ResultsServiceServicer):
    GetLeaderboard = answered_by(answers.leaderboard)
    GetCrossTable = answered_by(answers.cross_table)
    ListPairings = answered_by(answers.pairings_page)
    ListMatches = answered_by(answers.matches_page)
    GetMatch = answered_by(answers.match)

    async def ListLiveMatches(
        self, request: pb.ListLiveMatchesRequest, context: Context
    ) -> pb.ListLiveMatchesResponse:
        snapshots = self._referee.dispatcher.live_matches(_LIVE_MATCHES)
        live = await self.answer(context, answers.live_matches, snapshots)
        awaited = self._referee.awaited_agents
        awaited_names = await self.answer(context, names_to_show, awaited) if awaited else []
        return pb.ListLiveMatchesResponse(
            matches=live,
            tournaments=map(self._live_tournament, self._referee.tournaments.values()),
            awaited_agents=awaited_names,
            awaited_game=next((game.spec for game in self._referee.awaited_games if awaited), ""),
        )

    def _live_tournament(self, tournament: Tournament) -> pb.LiveTournament:
        absent = tournament.absent_versions(self._referee.sessions.is_present)
        ids = sorted(version.id for version in absent)
        return pb.LiveTournament(id=tournament.id, absent_version_ids=ids)

    async def GetLiveMatch(
        self, request: pb.GetLiveMatchRequest, context: Context
    ) -> pb.GetLiveMatchResponse:
        async with refusals(context):
            await self.check_may_read(context)
            snapshot = self._referee.dispatcher.live_match(request.id)
            if snapshot is None:
                raise NotFound(f"Match {request.id} is not in play. If it is over, use GetMatch.")
        (live,) = await self.answer(context, answers.live_matches, [snapshot])
        return pb.GetLiveMatchResponse(match=live)

    async def GetMatchLogs(
        self, request: pb.GetMatchLogsRequest, context: Context
    ) -> pb.GetMatchLogsResponse:
        async with refusals(context):
            agent = await self.own_team(context)
        return await self.answer(context, answers.logs, request.id, only_of=agent)

    async def ListGames(
        self, request: pb.ListGamesRequest, context: Context
    ) -> pb.ListGamesResponse:
        return pb.ListGamesResponse(games=[message_of(pb.Game, game) for game in describe_games()])
