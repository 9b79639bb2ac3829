"""The referee, its schedule, its ratings and its database."""

import os

# gRPC reads these once, as it is imported.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # Keeps its chatter off standard error.
os.environ.setdefault("GRPC_DNS_RESOLVER", "native")  # Its own misses a VPN's names on macOS.

__all__: list[str] = []
