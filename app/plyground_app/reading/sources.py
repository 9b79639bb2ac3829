"""Asks a database or a referee: the two answer the same queries with the same messages."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import grpc

from plyground.v1 import match_pb2, results_pb2, tournaments_pb2
from plyground.v1.agents_pb2_grpc import AgentServiceStub
from plyground.v1.results_pb2_grpc import ResultsServiceStub
from plyground.v1.tournaments_pb2_grpc import TournamentServiceStub
from plyground_agents.transport.proving import ADMIN, ask_for_known_token
from plyground_agents.transport.tokens import admin_token_path, read_secret
from plyground_agents.transport.wire import Address, RefereeError, bearer
from plyground_app.reading.settings import AdminSettings, SourceSettings, usual_db
from plyground_common.errors import Refusal

_CALL_SECONDS = 60
_PAGE_SIZE = 1000


class Source(Protocol):
    def ask(self, request: Any) -> Any:
        """The response to a request: a `GetMatchResponse` to a `GetMatchRequest`, and so on."""


class DatabaseSource:
    def __init__(self, session: Any) -> None:
        self.session = session

    def ask(self, request: Any) -> Any:
        from plyground_server.queries import QUERIES

        return QUERIES[type(request)](self.session, request)


class RefereeSource:
    def __init__(self, address: Address, channel: grpc.Channel, token: str) -> None:
        self._address = address
        stubs = (AgentServiceStub, ResultsServiceStub, TournamentServiceStub)
        self._calls = {name: call for stub in stubs for name, call in vars(stub(channel)).items()}
        self._metadata = bearer(token) if token else None

    def ask(self, request: Any) -> Any:
        call = self._calls[type(request).__name__.removesuffix("Request")]
        try:
            return call(request, timeout=_CALL_SECONDS, metadata=self._metadata)
        except grpc.RpcError as error:
            raise RefereeError(self._address, error) from None


def open_source(options: SourceSettings) -> contextlib.AbstractContextManager[Source]:
    if options.server is None:
        return open_database(usual_db() if options.db is None else options.db)
    if options.db is not None:
        raise Refusal("Give --db or --server, not both.")
    return open_referee(options.address_of(options.server))


@contextlib.contextmanager
def open_referee(address: Address, token: str = "") -> Iterator[RefereeSource]:
    if token:
        address.check_private()
    with address.open_channel() as channel:
        yield RefereeSource(address, channel, token)


@contextlib.contextmanager
def open_database(location: str) -> Iterator[DatabaseSource]:
    from plyground_server.store.database import Database

    with contextlib.closing(Database(location)) as database, database.reading() as session:
        yield DatabaseSource(session)


def admin_token(address: Address, file: Path | None) -> str:
    """The admin token that may be sent to this referee, or else an empty one.

    A named file's is sent as asked. Any other goes only to a referee that proves it knows it.
    """
    if file:
        return read_secret(file)
    if token := os.environ.get("PLYGROUND_ADMIN_TOKEN", "").strip():
        address.check_private()
        return token if ask_for_known_token(address, ADMIN, [token]) else ""
    # This user's own token never leaves the machine, not even through a tunnel.
    if address.is_local and admin_token_path().exists():
        known = ask_for_known_token(address, ADMIN, [read_secret(admin_token_path())])
        return known.token if known and not known.is_forwarded else ""
    return ""


def ask_as_admin(options: AdminSettings, request: Any) -> Any:
    token = admin_token(options.address, options.admin_token_file)
    if not token:
        raise Refusal(
            f"No admin token that you hold is known to belong to {options.server}. Give that "
            "referee's, with --admin-token-file or PLYGROUND_ADMIN_TOKEN."
        )
    with open_referee(options.address, token) as referee:
        return referee.ask(request)


def all_matches(source: Source, tournament_id: int, agent: str = "") -> Iterator[match_pb2.Match]:
    request = results_pb2.ListMatchesRequest(tournament_id=tournament_id, agent=agent)
    request.page_size = _PAGE_SIZE
    for page in pages_of(source, request):
        yield from page.matches
        # "The latest" must not come to mean another tournament between pages.
        request.tournament_id = page.matches[0].tournament_id if page.matches else 0


def all_tournaments(source: Source) -> Iterator[tournaments_pb2.Tournament]:
    for page in pages_of(source, tournaments_pb2.ListTournamentsRequest(page_size=_PAGE_SIZE)):
        yield from page.tournaments


def pages_of(source: Source, request: Any) -> Iterator[Any]:
    while True:
        yield (page := source.ask(request))
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token
