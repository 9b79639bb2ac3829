"""The process that a referee starts for an agent: `python -m plyground_agents AGENT`."""

import contextlib
import os
import sys

import grpc

from plyground.v1.agents_pb2 import Hello
from plyground.v1.agents_pb2_grpc import AgentServiceStub
from plyground_agents.client import play
from plyground_agents.player import Player
from plyground_agents.spec import RemoteSpec, parse_agent
from plyground_agents.wire import open_channel
from plyground_games import SpecError


def main() -> None:
    try:
        spec = parse_agent(sys.argv[1])
        assert not isinstance(spec, RemoteSpec)
        player = Player(spec.load())
    except SpecError as error:
        sys.exit(str(error))
    # The stream ends only when the referee is done with this process, or is gone.
    with (
        contextlib.suppress(grpc.RpcError),
        open_channel(os.environ["PLYGROUND_SERVER"]) as channel,
    ):
        play(AgentServiceStub(channel), os.environ["PLYGROUND_TOKEN"], Hello(), player)


if __name__ == "__main__":
    main()
