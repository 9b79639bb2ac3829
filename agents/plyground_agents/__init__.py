"""Write an agent and connect it to a referee. The searches are in `plyground_agents.search`."""

import os

# gRPC reads this once, as it is imported. It keeps its chatter off standard error.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

from plyground_agents.agent import Agent, Report, Resign, Turn
from plyground_agents.client import connect
from plyground_agents.wire import RefereeError

__all__ = ["Agent", "RefereeError", "Report", "Resign", "Turn", "connect"]
