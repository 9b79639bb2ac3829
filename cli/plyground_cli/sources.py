"""Asks a database or a referee: the two answer the same queries with the same messages."""

import contextlib
from collections.abc import Iterator
from typing import Any, Protocol

import grpc

from plyground.v1 import match_pb2, results_pb2, tournaments_pb2
from plyground.v1.results_pb2_grpc import ResultsServiceStub
from plyground.v1.tournaments_pb2_grpc import TournamentServiceStub
from plyground_agents.wire import RefereeError, bearer, open_channel
from plyground_cli.options import DEFAULT_DB, SourceOptions
from plyground_server.errors import Refusal

_CALL_SECONDS = 60


class Source(Protocol):
    def ask(self, request: Any) -> Any:
        """The response to a request: a `GetMatchResponse` to a `GetMatchRequest`, and so on."""


class DatabaseSource:
    def __init__(self, session: Any) -> None:
        self._session = session

    def ask(self, request: Any) -> Any:
        from plyground_server.queries import QUERIES

        return QUERIES[type(request)](self._session, request)


class RefereeSource:
    def __init__(self, server: str, channel: grpc.Channel, admin_token: str) -> None:
        self._server = server
        self._calls = vars(ResultsServiceStub(channel)) | vars(TournamentServiceStub(channel))
        self._metadata = bearer(admin_token) if admin_token else None

    def ask(self, request: Any) -> Any:
        call = self._calls[type(request).__name__.removesuffix("Request")]
        try:
            return call(request, timeout=_CALL_SECONDS, metadata=self._metadata)
        except grpc.RpcError as error:
            raise RefereeError(self._server, error) from None


@contextlib.contextmanager
def open_source(options: SourceOptions, admin_token: str = "") -> Iterator[Source]:
    if options.db is not None and options.server is not None:
        raise Refusal("Give --db or --server, not both.")
    if options.server is not None:
        with open_channel(options.server) as channel:
            yield RefereeSource(options.server, channel, admin_token)
        return
    from plyground_server.store.database import Database

    location = DEFAULT_DB if options.db is None else options.db
    with contextlib.closing(Database(location)) as database, database.reading() as session:
        yield DatabaseSource(session)


def all_matches(source: Source, tournament_id: int, agent: str = "") -> Iterator[match_pb2.Match]:
    request = results_pb2.ListMatchesRequest(tournament_id=tournament_id, agent=agent)
    for page in _pages(source, request):
        yield from page.matches
        # "The latest" must not come to mean another tournament between pages.
        request.tournament_id = page.matches[0].tournament_id if page.matches else 0


def all_tournaments(source: Source) -> Iterator[tournaments_pb2.Tournament]:
    for page in _pages(source, tournaments_pb2.ListTournamentsRequest()):
        yield from page.tournaments


def _pages(source: Source, request: Any) -> Iterator[Any]:
    request.page_size = 1000
    while True:
        yield (page := source.ask(request))
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token
