"""Write an agent and connect it to a referee. The searches are in `plyground_agents.search`."""

import os

# gRPC reads these once, as it is imported.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # Keeps its chatter off standard error.
os.environ.setdefault("GRPC_DNS_RESOLVER", "native")  # Its own misses a VPN's names on macOS.

from plyground_agents.agent import Agent, Ending, MatchInfo, Report, Resign, Turn
from plyground_agents.loading import import_submission
from plyground_agents.practice import PlayedMatch, play_match, turn_after
from plyground_agents.transport.client import connect
from plyground_agents.transport.wire import RefereeError
from plyground_agents.unaided import UNAIDED_VARIABLE, withhold

if os.environ.get(UNAIDED_VARIABLE):
    withhold()

__all__ = [
    "Agent",
    "Ending",
    "MatchInfo",
    "PlayedMatch",
    "RefereeError",
    "Report",
    "Resign",
    "Turn",
    "connect",
    "import_submission",
    "play_match",
    "turn_after",
]
