"""The messages between a runner and the processes that run an agent's code."""

import contextlib
import json
import socket
from typing import Any

# The reports that a template sends on its control socket:
STARTED, LOADED, LOADED_CANNOT_FORK, EXITED = b"started", b"loaded", b"loaded for one", b"exited"
# The commands that it receives there:
FORK, PLAY = b"fork", b"play"
LONGEST_REPORT = 64

LONGEST_ANSWER = 64 * 1024
LONGEST_OBSERVATION = 48 * 2**20  # A probe of 200,000 steps needs at most 35 MB.


class Channel:
    """One match's requests and answers, each a line of JSON."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self._lines = connection.makefile("rb")

    def send(self, message: dict[str, Any]) -> None:
        with contextlib.suppress(OSError):  # If the other end is gone, `receive` will say so.
            self.socket.sendall(json.dumps(message).encode() + b"\n")

    def receive(self, most_bytes: int = -1) -> dict[str, Any] | None:
        """Return the next message, or None after a timeout, a closed socket or invalid JSON."""
        try:
            message = json.loads(self._lines.readline(most_bytes))
        except (OSError, RecursionError, ValueError):
            return None
        return message if isinstance(message, dict) else None

    def interrupt(self) -> None:
        """Shut the socket down for both ends. Any thread may call this."""
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._lines.close()
        self.socket.close()
