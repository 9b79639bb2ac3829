"""Runs a program that speaks gRPC in a sandbox, and relays its stream to the referee.

The program connects to a socket in its own folder, which serves nothing but that one stream.
"""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import grpc

from plyground.v1 import agents_pb2 as pb
from plyground.v1.agents_pb2_grpc import AgentServiceStub
from plyground_agents.transport.wire import Address, bearer
from plyground_sandbox.policy import Policy, SandboxUnavailable
from plyground_sandbox.sandbox import Sandbox

_PAUSING_EVENTS = ("ready", "reply")
_RESUMING_EVENTS = ("match_start", "turn", "match_end")


def run_program(command: Sequence[str], policy: Policy, referee: Address, token: str) -> int:
    """Return the program's exit status. It is paused from each answer until the next request."""
    # A second stream, or an inquiry, would let the program resume on its opponent's turn.
    only_stream = threading.Lock()

    def to_referee(frames: Iterator[pb.PlayRequest]) -> Iterator[pb.PlayRequest]:
        for frame in frames:
            if any(event.WhichOneof("event") in _PAUSING_EVENTS for event in frame.events):
                sandbox.pause()
            yield pb.PlayRequest(events=[e for e in frame.events if not e.HasField("inquiry")])

    def play(frames: Iterator[pb.PlayRequest], _: Any) -> Iterator[pb.PlayResponse]:
        if not only_stream.acquire(blocking=False):
            return
        with referee.open_channel() as channel, contextlib.suppress(grpc.RpcError):
            for frame in AgentServiceStub(channel).Play(to_referee(frames), metadata=bearer(token)):
                if any(event.WhichOneof("event") in _RESUMING_EVENTS for event in frame.events):
                    sandbox.resume()
                yield frame

    address = f"unix://{Path(policy.folder, '.referee')}"
    handler: Any = grpc.stream_stream_rpc_method_handler(
        play, pb.PlayRequest.FromString, pb.PlayResponse.SerializeToString
    )
    service = grpc.method_handlers_generic_handler("plyground.v1.AgentService", {"Play": handler})
    server = grpc.server(ThreadPoolExecutor(1), [service])
    try:
        server.add_insecure_port(address)
    except RuntimeError:
        raise SandboxUnavailable("TMPDIR is too long a path to hold a socket") from None

    variables = {"PLYGROUND_SERVER": address, "PLYGROUND_TOKEN": "none-is-needed-here"}
    sandbox = Sandbox(replace(policy, variables=policy.variables | variables), command)
    server.start()
    status = sandbox.process.wait()
    sandbox.kill()
    if sandbox.violation:
        print(sandbox.violation)  # This process's output is the match's log.
    return status
