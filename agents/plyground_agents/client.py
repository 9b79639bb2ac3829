"""Connects an agent to a referee over gRPC."""

import contextlib
import logging
import queue
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

import grpc

from plyground.v1 import agents_pb2 as pb
from plyground.v1.agents_pb2_grpc import AgentServiceStub
from plyground_agents.agent import Agent
from plyground_agents.player import Player
from plyground_agents.tokens import agent_token
from plyground_agents.wire import RefereeError, bearer, open_channel

log = logging.getLogger(__name__)

_REGISTER_SECONDS = 10
_FIRST_RETRY_SECONDS = 0.1
_LONGEST_RETRY_SECONDS = 3.0
_EVENTS_PER_FRAME = 256


def connect(
    agent: Callable[[], Agent],
    *,
    name: str,
    server: str = "localhost:50051",
    version: str = "1",
    join_code: str = "",
    games: Sequence[str] = (),
    slots: int = 1,
) -> NoReturn:
    """Registers an `Agent` class under a name, and plays until interrupted.

    Raises `RefereeError` if the referee refuses, or cannot be reached at first. After that,
    a lost connection is retried for ever.
    """
    token = agent_token(server, name)
    registration = pb.RegisterRequest(name=name, token=token, join_code=join_code)
    hello = pb.Hello(version=version, games=games, slots=slots, process_id=secrets.token_hex(8))
    player = Player(agent)
    pause: float | None = None  # None until the referee has answered once.
    while True:
        try:
            with open_channel(server) as channel:
                stub = AgentServiceStub(channel)
                stub.Register(registration, timeout=_REGISTER_SECONDS)
                pause = _FIRST_RETRY_SECONDS
                play(stub, token, hello, player)
        except grpc.RpcError as error:
            failure = RefereeError(server, error)
            if failure.refused or pause is None:
                raise failure from None
            if pause == _FIRST_RETRY_SECONDS:
                log.warning("%s Reconnecting.", failure)
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_RETRY_SECONDS)


def play(stub: AgentServiceStub, token: str, hello: pb.Hello, player: Player) -> None:
    """Plays on one stream until it ends. The agent's code runs in the calling thread."""
    outbox: queue.SimpleQueue[pb.AgentEvent | None] = queue.SimpleQueue()
    outbox.put(pb.AgentEvent(hello=hello))
    call = stub.Play(_frames(outbox), metadata=bearer(token))
    try:
        for frame, arrived in _stamped(call):
            for event in frame.events:
                if answer := player.answer(event, arrived):
                    outbox.put(answer)
    finally:
        outbox.put(None)
        call.cancel()


def _frames(outbox: queue.SimpleQueue[pb.AgentEvent | None]) -> Iterator[pb.PlayRequest]:
    """Sends all that is waiting in one frame: a frame costs the same whatever it carries."""
    while event := outbox.get():
        events = [event]
        with contextlib.suppress(queue.Empty):
            while len(events) < _EVENTS_PER_FRAME:
                if not (event := outbox.get_nowait()):
                    return
                events.append(event)
        yield pb.PlayRequest(events=events)


def _stamped(call: Iterator[pb.PlayResponse]) -> Iterator[tuple[pb.PlayResponse, float]]:
    """Reads on another thread, so that a turn which comes during a think knows how old it is."""
    inbox: queue.SimpleQueue[tuple[pb.PlayResponse, float] | grpc.RpcError | None]
    inbox = queue.SimpleQueue()

    def read() -> None:
        try:
            for frame in call:
                inbox.put((frame, time.monotonic()))
        except grpc.RpcError as error:
            inbox.put(error)
        finally:
            inbox.put(None)

    threading.Thread(target=read, daemon=True).start()
    while item := inbox.get():
        if isinstance(item, grpc.RpcError):
            raise item
        yield item
