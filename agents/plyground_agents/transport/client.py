"""Registers an agent with a referee, and plays."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from plyground_agents.agent import Agent
from plyground_agents.seating import checked_max_seats
from plyground_agents.transport.wire import DEFAULT_PORT, Address

_MAX_RULES = 1000


def connect(
    agent: Callable[[], Agent],
    *,
    name: str,
    server: str = f"localhost:{DEFAULT_PORT}",
    version: str = "1",
    join_code: str = "",
    token: str = "",
    games: Sequence[str] = (),
    max_seats: int | None = None,
    slots: int = 1,
    tls: bool = False,
    tls_ca: str | Path | None = None,
    plaintext: bool = False,
) -> None:
    """Register an `Agent` class under a name, and play until interrupted.

    `games` and `max_seats` default to the class's own.

    Give a `token` only when the referee's admin has issued a new one: it replaces the saved one.

    A referee beyond loopback needs `tls` or `tls_ca`, or on a network that you trust, `plaintext`.
    Without any, this raises `SpecError` and sends nothing.

    Raises `RefereeError` if the referee refuses, or cannot be reached at first. After that, a lost
    connection is retried for ever.
    """
    # These load gRPC, which `import plyground_agents` must not do.
    from plyground.v1 import agents_pb2 as pb
    from plyground_agents.transport.link import Link
    from plyground_agents.transport.player import Player
    from plyground_agents.transport.registering import register
    from plyground_games.own_games import known_rules

    max_seats = checked_max_seats(max_seats or getattr(agent, "max_seats", 2))
    address = Address(server, tls, tls_ca, plaintext)
    token = register(address, name, join_code, token)
    games = games or getattr(agent, "games", ())
    hello = pb.Hello(
        version=version,
        games=[games] if isinstance(games, str) else games,
        max_seats=max_seats,
        slots=slots,
        process_id=os.urandom(8).hex(),
        rules=known_rules()[:_MAX_RULES],
    )
    Link(address, token, hello, name=name).play(Player(agent))
