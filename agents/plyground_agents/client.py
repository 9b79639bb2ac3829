"""Registers an agent with a referee, and plays."""

import secrets
from collections.abc import Callable, Sequence
from pathlib import Path

import grpc

from plyground.v1 import agents_pb2 as pb
from plyground.v1.agents_pb2_grpc import AgentServiceStub
from plyground_agents.agent import Agent
from plyground_agents.link import Link
from plyground_agents.player import Player
from plyground_agents.tokens import agent_token, replace_agent_token
from plyground_agents.wire import DEFAULT_PORT, Address, RefereeError

_REGISTER_SECONDS = 10
_MOST_RULES = 1000


def connect(
    agent: Callable[[], Agent],
    *,
    name: str,
    server: str = f"localhost:{DEFAULT_PORT}",
    version: str = "1",
    join_code: str = "",
    token: str = "",
    games: Sequence[str] = (),
    slots: int = 1,
    tls: bool = False,
    tls_ca: str | Path | None = None,
) -> None:
    """Registers an `Agent` class under a name, and plays until interrupted.

    Give a `token` only when the referee's admin has issued a new one: it replaces the kept one.

    Raises `RefereeError` if the referee refuses, or cannot be reached at first. After that,
    a lost connection is retried for ever.
    """
    from plyground_games.own_games import known_rules

    address = Address(server, tls, tls_ca)
    token = register(address, name, join_code, token)
    games = games or getattr(agent, "games", ())
    hello = pb.Hello(
        version=version,
        games=[games] if isinstance(games, str) else games,
        slots=slots,
        process_id=secrets.token_hex(8),
        rules=known_rules()[:_MOST_RULES],
    )
    Link(address, token, hello, reconnects=True).play(Player(agent))


def register(address: Address, name: str, join_code: str, new_token: str = "") -> str:
    """Returns the token that owns the name."""
    token = new_token.strip() or agent_token(address, name)
    request = pb.RegisterRequest(name=name, token=token, join_code=join_code)
    with address.open_channel() as channel:
        try:
            AgentServiceStub(channel).Register(request, timeout=_REGISTER_SECONDS)
        except grpc.RpcError as error:
            raise RefereeError(address, error) from None
    if new_token:
        replace_agent_token(address, name, token)
    return token
