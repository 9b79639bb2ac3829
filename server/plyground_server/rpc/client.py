"""Calls a referee and returns the model of results. This imports no referee and no SQLAlchemy."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

import grpc

from plyground.v1 import agents_pb2, results_pb2, tournaments_pb2
from plyground.v1.agents_pb2_grpc import AgentServiceStub
from plyground.v1.results_pb2_grpc import ResultsServiceStub
from plyground.v1.teams_pb2_grpc import TeamServiceStub
from plyground.v1.tournaments_pb2_grpc import TournamentServiceStub
from plyground_server.records import RankBy
from plyground_server.results.cross_tables import CrossTable, Pairing
from plyground_server.results.games import GameDescription
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.matches import LiveMatch, Match, SeatLog
from plyground_server.results.tournaments import Activity, Tournament
from plyground_server.rpc.match_messages import live_match_from, log_from, match_from
from plyground_server.rpc.result_messages import (
    game_from,
    leaderboard_from,
    rank_by_number,
    settings_message,
    tournament_from,
)
from plyground_server.settings import TournamentSettings

_PAGE_SIZE = 1000
_PAIRING_FIELDS = attrgetter(*Pairing._fields)


class RefereeClient:
    """Reads a referee's results and, with the admin's token, steers it.

    A call that fails raises `grpc.RpcError`.
    """

    def __init__(self, channel: grpc.Channel, metadata: Sequence[tuple[str, str]] | None) -> None:
        stubs = (AgentServiceStub, ResultsServiceStub, TeamServiceStub, TournamentServiceStub)
        self._calls = {name: call for stub in stubs for name, call in vars(stub(channel)).items()}
        self._metadata = metadata
        self.timeout = 60.0  # In seconds, for each call.

    def leaderboard(
        self, tournament: int = 0, game: str = "", rank_by: RankBy | None = None, **rating: Any
    ) -> Leaderboard:
        request = results_pb2.GetLeaderboardRequest(
            tournament_id=tournament, game=game, rank_by=rank_by_number(rank_by), **rating
        )
        return leaderboard_from(self.ask(request))

    def cross_table(self, board: Leaderboard) -> CrossTable:
        """Fetch the table in pages of pairings, since a whole one may not fit in a message."""
        tournament, game = board.scope
        request = results_pb2.ListPairingsRequest(tournament_id=tournament, game=game)
        pairings = (
            Pairing(*_PAIRING_FIELDS(pairing))
            for page in self._pages(request)
            for pairing in page.pairings
        )
        return CrossTable.from_pairings(board, pairings)

    def matches(
        self, tournament: int = 0, agent: str = "", *, lost: bool = False
    ) -> Iterator[Match]:
        request = results_pb2.ListMatchesRequest(
            tournament_id=tournament, agent=agent, lost=lost, page_size=_PAGE_SIZE
        )
        for page in self._pages(request):
            yield from map(match_from, page.matches)
            if page.matches:  # "The latest" must not come to mean another tournament.
                request.tournament_id = page.matches[0].tournament_id

    def match(self, id: int) -> Match:
        return match_from(self.ask(results_pb2.GetMatchRequest(id=id)).match)

    def logs(self, match_id: int) -> list[SeatLog]:
        return list(map(log_from, self.ask(results_pb2.GetMatchLogsRequest(id=match_id)).logs))

    def live_matches(self) -> list[LiveMatch]:
        return self.activity().matches

    def activity(self) -> Activity:
        answer = self.ask(results_pb2.ListLiveMatchesRequest())
        return Activity(
            list(map(live_match_from, answer.matches)),
            {each.id: list(each.absent_version_ids) for each in answer.tournaments},
            list(answer.awaited_agents),
            answer.awaited_game,
        )

    def live_match(self, id: int) -> LiveMatch:
        return live_match_from(self.ask(results_pb2.GetLiveMatchRequest(id=id)).match)

    def tournament(self, id: int = 0) -> Tournament:
        return tournament_from(self.ask(tournaments_pb2.GetTournamentRequest(id=id)).tournament)

    def tournaments(self) -> list[Tournament]:
        pages = self._pages(tournaments_pb2.ListTournamentsRequest(page_size=_PAGE_SIZE))
        return [tournament_from(message) for page in pages for message in page.tournaments]

    def games(self) -> list[GameDescription]:
        return list(map(game_from, self.ask(results_pb2.ListGamesRequest()).games))

    def create_tournament(
        self,
        settings: TournamentSettings,
        agents: Sequence[str],
        references: Sequence[str],
        seed: str | None,
    ) -> Tournament:
        request = tournaments_pb2.CreateTournamentRequest(
            settings=settings_message(settings), agents=agents, references=references, seed=seed
        )
        request.settings.openings.extend(settings.openings)
        if "rounds" not in settings.given:  # The default may depend on the field.
            request.settings.ClearField("rounds")
        return tournament_from(self.ask(request).tournament)

    def steer_tournament(self, action: str, id: int) -> Tournament:
        """`action` is pause, resume, close or cancel."""
        request = getattr(tournaments_pb2, f"{action.capitalize()}TournamentRequest")(id=id)
        return tournament_from(self.ask(request).tournament)

    def register(self, name: str, token: str, join_code: str = "") -> str:
        """Make the token's holder the owner of a name, and return the name as it is stored."""
        request = agents_pb2.RegisterRequest(name=name, token=token, join_code=join_code)
        return str(self.ask(request).name)

    def rotate_token(self, agent: str) -> str:
        return str(self.ask(agents_pb2.RotateTokenRequest(name=agent)).token)

    def withdraw(self, agent: str) -> list[int]:
        """Withdraw an agent, and return the ids of the tournaments that it left."""
        return list(self.ask(agents_pb2.WithdrawAgentRequest(name=agent)).tournament_ids)

    def ask(self, request: Any) -> Any:
        """Make the call that takes this request: GetMatch for a `GetMatchRequest`, and so on."""
        return self._call(type(request).__name__.removesuffix("Request"), request, self.timeout)

    def _call(self, name: str, request: Any, seconds: float | None) -> Any:
        return self._calls[name](request, timeout=seconds, metadata=self._metadata)

    def _pages(self, request: Any) -> Iterator[Any]:
        while True:
            page = self.ask(request)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token
