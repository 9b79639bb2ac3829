"""The referee, its schedule, its ratings and its database."""

import os

# gRPC reads this once, as it is imported. It keeps its chatter off standard error.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

__all__: list[str] = []
