"""The web server's process, which `plyground_app.hosting.pages_process` starts.

It reads its configuration from stdin, prints its port, and stops when stdin is closed.
"""

import contextlib
import gc
import os
import pickle
import socket
import sys

from plyground_app.hosting.pages_config import DEFAULT_PORT, WebConfig

_NICENESS = 5  # Agents and the referee get a busy machine's cores first.


def main() -> None:
    config: WebConfig = pickle.load(sys.stdin.buffer)
    try:
        listener = _listen(config.host.strip("[]"), config.port)
    except OSError as error:
        cause = str(error.strerror).partition(" (while attempting to bind")[0]
        message = (
            f"Cannot serve the pages on port {config.port or DEFAULT_PORT} of {config.host}: "
            f"{cause}. Choose another with --web-port."
        )
        sys.stdout.buffer.write(message.encode())  # The parent reads UTF-8, whatever the locale.
        return
    print(listener.getsockname()[1], flush=True)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)

    # This slow import comes after the port is printed, which the referee waits for.
    # Garbage collection would take a third of its time, and would find nothing.
    gc.disable()
    from plyground_web.server import serve

    gc.freeze()
    gc.enable()
    serve(config, listener)


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with contextlib.suppress(OSError):
            return socket.create_server((host, DEFAULT_PORT), family=family)
    return socket.create_server((host, port or 0), family=family)


if __name__ == "__main__":
    main()
