"""TournamentService: making, steering and following tournaments."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable

from plyground.v1 import tournaments_pb2 as pb
from plyground.v1.tournaments_pb2_grpc import TournamentServiceServicer
from plyground_server import limits
from plyground_server.identity import Version, normalized_name
from plyground_server.queries.seeding import seeded_field
from plyground_server.referee.referee import Referee
from plyground_server.rpc import answers
from plyground_server.rpc.access import Access, Context, refusals
from plyground_server.rpc.reading import ReadingService, answered_by
from plyground_server.rpc.result_messages import settings_from
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import check_openings
from plyground_server.store import agents
from plyground_server.teams.hosting import TeamHosting

_OVER = (pb.TOURNAMENT_STATE_FINISHED, pb.TOURNAMENT_STATE_CANCELLED)
_WATCH_PAUSE_SECONDS = 0.1  # Lets changes gather, so that a watcher costs few queries.


class TournamentService(ReadingService, TournamentServiceServicer):
    ListTournaments = answered_by(answers.tournaments_page)

    def __init__(self, referee: Referee, access: Access, teams: TeamHosting) -> None:
        super().__init__(referee, access)
        self._teams = teams
        self._watchers = limits.AtOnce(limits.WATCHERS, "watchers")

    async def CreateTournament(
        self, request: pb.CreateTournamentRequest, context: Context
    ) -> pb.CreateTournamentResponse:
        async with refusals(context):
            self._access.check_admin(context)
            limits.check_length("A seed", request.seed)
            names = [*request.agents, *request.references]
            limits.check_length("A tournament", names, limits.VERSIONS_PER_TOURNAMENT, "agents")
            settings = settings_from(request.settings)
            await asyncio.to_thread(check_openings, settings)
            field = await self._find(request.agents)
            field = await self._store.read(seeded_field, settings, field)
            references = await self._find(request.references)
            seed = Seed.from_text(request.seed if request.HasField("seed") else None)
            tournament = await asyncio.shield(
                self._referee.create(settings, field, seed, references)
            )
            return pb.CreateTournamentResponse(tournament=await self._describe(tournament.id))

    async def PauseTournament(
        self, request: pb.PauseTournamentRequest, context: Context
    ) -> pb.PauseTournamentResponse:
        tournament = await self._steer(self._referee.pause, request.id, context)
        return pb.PauseTournamentResponse(tournament=tournament)

    async def ResumeTournament(
        self, request: pb.ResumeTournamentRequest, context: Context
    ) -> pb.ResumeTournamentResponse:
        tournament = await self._steer(self._referee.resume, request.id, context)
        return pb.ResumeTournamentResponse(tournament=tournament)

    async def CloseTournament(
        self, request: pb.CloseTournamentRequest, context: Context
    ) -> pb.CloseTournamentResponse:
        tournament = await self._steer(self._teams.close, request.id, context)
        return pb.CloseTournamentResponse(tournament=tournament)

    async def CancelTournament(
        self, request: pb.CancelTournamentRequest, context: Context
    ) -> pb.CancelTournamentResponse:
        tournament = await self._steer(self._referee.cancel, request.id, context)
        return pb.CancelTournamentResponse(tournament=tournament)

    async def GetTournament(
        self, request: pb.GetTournamentRequest, context: Context
    ) -> pb.GetTournamentResponse:
        tournament = await self.answer(context, answers.tournament, request.id)
        return pb.GetTournamentResponse(tournament=tournament)

    async def WatchTournament(
        self, request: pb.WatchTournamentRequest, context: Context
    ) -> AsyncIterator[pb.WatchTournamentResponse]:
        async with refusals(context), self._watchers.holding():
            while True:
                commit = self._store.next_commit()
                update = await self.answer(context, answers.changes, request)
                if update.revision > request.after_revision:
                    yield update
                request.id, request.after_revision = update.tournament.id, update.revision
                if update.revision == update.tournament.revision:
                    if update.tournament.state in _OVER:
                        return
                    await commit.wait()
                    await asyncio.sleep(_WATCH_PAUSE_SECONDS)

    async def _steer(
        self, action: Callable[[int], Awaitable[None]], tournament_id: int, context: Context
    ) -> pb.Tournament:
        async with refusals(context):
            self._access.check_admin(context)
            await asyncio.shield(action(tournament_id))
            return await self._describe(tournament_id)

    async def _find(self, names: Iterable[str]) -> list[Version]:
        return [
            await self._store.read(agents.find_version, *normalized_name(n).split("@", 1))
            for n in names
        ]

    async def _describe(self, tournament_id: int) -> pb.Tournament:
        return await self._store.read(answers.tournament, tournament_id)
