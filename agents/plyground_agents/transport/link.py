"""An agent's stream to a referee.

The stream has a thread of its own. So even while the agent thinks, each turn is timestamped as it
arrives, and a lost connection is restored within the referee's grace period.
"""

import contextlib
import logging
import queue
import random
import threading
import time
from collections.abc import Iterator

import grpc

from plyground.v1 import agents_pb2 as pb
from plyground.v1.agents_pb2_grpc import AgentServiceStub
from plyground_agents.transport.player import Player
from plyground_agents.transport.proving import find_known_token
from plyground_agents.transport.wire import Address, RefereeError, UnknownToken, bearer

log = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS = 0.1
_LONGEST_RETRY_SECONDS = 2.0
_EVENTS_PER_FRAME = 256

Outbox = queue.SimpleQueue[pb.AgentEvent | None]


class Link:
    def __init__(self, address: Address, token: str, hello: pb.Hello, *, name: str = "") -> None:
        """A registered agent gives its name, and reconnects. A launched agent does neither."""
        address.check_private()
        self._address = address
        self._name = name
        self._token = token
        self._metadata = bearer(token)
        self._hello = hello
        self._reconnects = bool(name)
        self._inbox = queue.SimpleQueue[tuple[pb.PlayResponse, float, Outbox] | Exception | None]()
        self._outbox = Outbox()
        self._retry_seconds = _FIRST_RETRY_SECONDS
        self._jitter = random.Random()  # Not the shared one, which an agent may have seeded.

    def play(self, player: Player) -> None:
        """Play until the link ends. The agent's code runs in the calling thread."""
        threading.Thread(target=self._stay_connected, daemon=True).start()
        try:
            while item := self._inbox.get():
                if isinstance(item, Exception):
                    raise item
                # Answer on the stream that asked, since a restarted referee may reuse a match's id.
                frame, arrived, outbox = item
                for event in frame.events:
                    if answer := player.answer(event, arrived):
                        outbox.put(answer)
        finally:
            self._reconnects = False
            self._outbox.put(None)

    def _stay_connected(self) -> None:
        try:
            self._stream(needs_proof=False)
            while self._reconnects:
                # The jitter keeps a class's agents from all reconnecting at the same instant.
                time.sleep(self._retry_seconds * self._jitter.uniform(0.5, 1))
                self._retry_seconds = min(2 * self._retry_seconds, _LONGEST_RETRY_SECONDS)
                self._stream(needs_proof=self._address.is_local)
        except Exception as error:
            self._inbox.put(error)
        self._inbox.put(None)

    def _stream(self, *, needs_proof: bool) -> None:
        outbox = Outbox()
        outbox.put(pb.AgentEvent(hello=self._hello))
        self._outbox = outbox
        cause = "The referee ended the stream."
        try:
            with self._address.open_channel() as channel:
                # Another referee may have taken the port, and must not be sent the token.
                tokens = [self._token]
                if needs_proof and not find_known_token(self._address, channel, self._name, tokens):
                    raise UnknownToken(self._address)
                stub = AgentServiceStub(channel)
                for frame in stub.Play(_frames(outbox), metadata=self._metadata):
                    self._inbox.put((frame, time.monotonic(), outbox))
                    self._retry_seconds = _FIRST_RETRY_SECONDS
        except grpc.RpcError as error:
            failure = RefereeError(self._address, error)
            is_temporary = error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
            if failure.refused and not is_temporary:
                raise failure from None
            cause = str(failure)
        finally:
            outbox.put(None)
        if self._reconnects and self._retry_seconds == _FIRST_RETRY_SECONDS:
            log.warning("%s Reconnecting.", cause)


def _frames(outbox: Outbox) -> Iterator[pb.PlayRequest]:
    """Batch all waiting events into one frame, since a frame costs the same whatever it holds."""
    while event := outbox.get():
        events = [event]
        with contextlib.suppress(queue.Empty):
            while len(events) < _EVENTS_PER_FRAME:
                event = outbox.get_nowait()
                if not event:
                    return  # The stream is closing.
                events.append(event)
        yield pb.PlayRequest(events=events)
