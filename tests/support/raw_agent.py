"""An agent made from the stubs alone, which does only what a test tells it to."""

import queue
import threading

import grpc

from plyground.v1 import agents_pb2 as pb
from plyground.v1.agents_pb2_grpc import AgentServiceStub


class RawAgent:
    def __init__(self, channel, name, token=None):
        self.stub = AgentServiceStub(channel)
        self.name = name
        self.token = token or f"secret-token-of-{name.encode().hex()}"

    def register(self, **more):
        return self.stub.Register(pb.RegisterRequest(name=self.name, token=self.token, **more))

    def open(self, *, greet=True, **hello):
        self._outbox, self._inbox = queue.SimpleQueue(), queue.SimpleQueue()
        self.frame_sizes = []
        metadata = [("authorization", f"Bearer {self.token}")]
        self._call = self.stub.Play(iter(self._outbox.get, None), metadata=metadata)
        threading.Thread(target=self._read, args=(self._call, self._inbox), daemon=True).start()
        if greet:
            self.send(hello=pb.Hello(**hello))

    def _read(self, call, inbox):
        try:
            for frame in call:
                self.frame_sizes.append(len(frame.events))
                for event in frame.events:
                    inbox.put(event)
        except grpc.RpcError as error:
            inbox.put(error)

    def drop(self):
        self._call.cancel()
        self._outbox.put(None)

    def send(self, **event):
        self.send_frame([pb.AgentEvent(**event)])

    def send_frame(self, events):
        self._outbox.put(pb.PlayRequest(events=events))

    def next_event(self):
        event = self._inbox.get(timeout=30)
        if isinstance(event, grpc.RpcError):
            raise event
        return event

    def expect(self, kind):
        event = self.next_event()
        assert event.WhichOneof("event") == kind, event
        return getattr(event, kind)

    def get_ready(self):
        start = self.expect("match_start")
        self.send(ready=pb.Ready(match_id=start.match_id))
        return start

    def answer(self, turn, move=None):
        move = turn.legal_moves[0] if move is None else move
        self.send(reply=pb.Reply(match_id=turn.match_id, turn=turn.number, move=move))

    def play_a_match(self):
        self.get_ready()
        while (event := self.next_event()).HasField("turn"):
            self.answer(event.turn)


def begin_match(one, other):
    """Readies two agents, and returns them in the order of their seats."""
    starts = {agent: agent.get_ready() for agent in (one, other)}
    return sorted(starts, key=lambda agent: starts[agent].seat)
