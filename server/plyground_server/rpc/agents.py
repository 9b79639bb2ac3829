"""AgentService: registration, and the streams on which matches are played."""

import asyncio
import hashlib
import secrets
from collections.abc import Sequence

from plyground.proofs import ANYONE, Sender, hash_token, proof
from plyground.v1 import agents_pb2 as pb
from plyground.v1.agents_pb2_grpc import AgentServiceServicer
from plyground_common.errors import Dropped, Refusal, Unauthenticated
from plyground_games.match_rules import Wants
from plyground_games.seats import MAX_SEATS
from plyground_server import limits
from plyground_server.identity import LOCAL_PREFIX, checked_name, normalized_name
from plyground_server.referee.referee import Referee
from plyground_server.referee.session import AgentSession
from plyground_server.referee.welcomes import check_seats
from plyground_server.rpc.access import Access, Context, bearer_token, refusals
from plyground_server.rpc.streams import Frames, Stream, read_hello
from plyground_server.store import people
from plyground_server.teams.hosting import TeamHosting


class AgentService(AgentServiceServicer):
    def __init__(self, referee: Referee, access: Access, teams: TeamHosting, port: int = 0) -> None:
        self._teams = teams
        self._referee = referee
        self._access = access
        self._own_ports = (port, access.published_port)
        self._registrations = limits.PerMinute(
            limits.REGISTRATIONS_PER_MINUTE, "registrations from one address"
        )
        self._new_streams = limits.PerMinute(limits.STREAMS_PER_MINUTE, "new streams of one agent")
        self._streams = limits.AtOnce(limits.STREAMS_PER_AGENT, "streams of one agent")

    async def Register(self, request: pb.RegisterRequest, context: Context) -> pb.RegisterResponse:
        async with refusals(context):
            self._access.check_remote_agents()
            name = checked_name(request.name)
            self._access.check_new_token(request.token)
            store, token_hash = self._referee.store, hash_token(request.token)
            if await store.read_for_client(people.name_of_token, token_hash) != name:
                self._registrations.count(context.peer().rpartition(":")[0])
                if not await store.read_for_client(people.is_known, token_hash):
                    self._access.check_join_code(request.join_code)
                if not self._is_shared:  # On a shared referee, no known name can be taken.
                    self._referee.check_remote_name(name)
                await store.write(people.register, name, token_hash, is_shared=self._is_shared)
            return pb.RegisterResponse(name=name)

    async def ProveToken(
        self, request: pb.ProveTokenRequest, context: Context
    ) -> pb.ProveTokenResponse:
        """Answer only a caller who knows the token too, so that nobody can guess it offline."""
        async with refusals(context):
            limits.check_length("A challenge", request.challenge)
            token_hash = await self._proved_token(request)
            if not token_hash:
                return pb.ProveTokenResponse()
            is_forwarded = request.port not in self._own_ports
            sender: Sender = "forwarded-referee" if is_forwarded else "referee"
            answer = proof(token_hash, sender, request.port, request.challenge)
            return pb.ProveTokenResponse(proof=answer, forwarded=is_forwarded)

    async def RotateToken(
        self, request: pb.RotateTokenRequest, context: Context
    ) -> pb.RotateTokenResponse:
        async with refusals(context):
            self._access.check_admin(context)
            token = await asyncio.shield(self._rotate_token(normalized_name(request.name)))
            return pb.RotateTokenResponse(token=token)

    async def WithdrawAgent(
        self, request: pb.WithdrawAgentRequest, context: Context
    ) -> pb.WithdrawAgentResponse:
        async with refusals(context):
            self._access.check_admin(context)
            left = await asyncio.shield(self._referee.withdraw(request.name))
            return pb.WithdrawAgentResponse(tournament_ids=left)

    # The stubs know only handlers that yield, though gRPC also takes those that write.
    async def Play(self, frames: Frames, context: Context) -> None:  # type: ignore[override]
        async with refusals(context):
            self._check_running()
            token = bearer_token(context, "the agent's token")
            launched = self._referee.sessions.launcher.session_for(token)
            # A launched process has its own token, and so its own limits.
            owner = f"@{id(launched)}" if launched else await self._registered_name(token)
            self._new_streams.count(owner)
            async with self._streams.holding(owner):
                hello, rest = await read_hello(frames)
                session = launched or await self._admit(token, hello)
                session.wants = Wants(view=not hello.declines_view, state=not hello.declines_state)
                await Stream(self._referee, session).serve(rest, frames, context)

    def _check_running(self) -> None:
        if self._referee.is_stopping:
            raise Dropped("The referee is stopping.")

    @property
    def _is_shared(self) -> bool:
        return bool(self._access.join_code or self._teams.settings.uploads)

    async def _rotate_token(self, name: str) -> str:
        """Give a name's owner a new token, and end the streams that may have used the old one."""
        token = secrets.token_hex(16)
        await self._referee.store.write(people.set_owner_token, name, hash_token(token))
        refusal = Unauthenticated("The admin has replaced this agent's token.")
        self._referee.sessions.expel(name, refusal)
        await self._teams.enter_again()
        return token

    async def _proved_token(self, request: pb.ProveTokenRequest) -> str:
        """Return the hash of the token that the caller has proved, or else an empty text."""
        if not request.name:
            token = self._access.admin_token
            return _first_proved([hash_token(token)] if token else [], request)
        self._access.check_remote_agents()
        team = None if request.name == ANYONE else checked_name(request.name)
        return await self._referee.store.read_for_client(
            lambda session: _first_proved(people.token_hashes_of(session, team), request)
        )

    async def _registered_name(self, token: str) -> str:
        self._access.check_remote_agents()
        name = await self._referee.store.read(people.name_of_token, hash_token(token))
        if name is None:
            raise Unauthenticated("No agent has that token. Call Register first.")
        return name

    async def _admit(self, token: str, hello: pb.Hello) -> AgentSession:
        label = checked_name(hello.version or "1", "A version")
        if label.startswith(LOCAL_PREFIX):
            raise Refusal(f"Only a version that the referee starts may begin {LOCAL_PREFIX!r}.")
        if hello.slots > limits.SLOTS:
            raise Refusal(f"slots may be at most {limits.SLOTS}, not {hello.slots}.")
        if hello.max_seats == 1 or hello.max_seats > MAX_SEATS:
            raise Refusal(f"max_seats must be from 2 to {MAX_SEATS}, not {hello.max_seats}.")
        limits.check_length("A process id", hello.process_id)
        limits.check_length("A Hello", hello.games, limits.GAMES_IN_HELLO, "games")
        games = [checked_name(game, "A game's name").partition(":")[0] for game in hello.games]
        limits.check_length("A Hello", hello.rules, limits.GAMES_IN_HELLO, "copies of rules")
        name = await self._registered_name(token)
        self._referee.check_rules(name, games, hello.rules)
        if ladder := await self._teams.ladder():
            await ladder.check_connection(name, label)
        # The field and the database must change together, even if the caller goes meanwhile.
        admitting = self._referee.admit(name, label, games, hello.max_seats or 2)
        version = await asyncio.shield(admitting)
        check_seats(version, self._referee.tournaments.values())
        await self._registered_name(token)  # The admin may have revoked it during that wait.
        self._check_running()
        return self._referee.sessions.remote_session(version, hello.slots or 1, hello.process_id)


def _first_proved(token_hashes: Sequence[str], request: pb.ProveTokenRequest) -> str:
    # Each proof is hashed again, so that the time of a lookup says nothing of the right one.
    offered = {hashlib.sha256(each).digest() for each in request.proofs}
    for token_hash in token_hashes:
        expected = proof(token_hash, "caller", request.port, request.challenge)
        if hashlib.sha256(expected).digest() in offered:
            return token_hash
    return ""
