"""The process that `process` starts. It answers with its port, and ends when its input does."""

import contextlib
import gc
import os
import pickle
import socket
import sys

from plyground_app.hosting.pages_config import DEFAULT_PORT, Config

_NICENESS = 5  # Agents and the referee get a busy machine's cores first.


def main() -> None:
    config: Config = pickle.load(sys.stdin.buffer)
    try:
        listener = _listen(config.host.strip("[]"), config.port)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        print(
            f"Cannot serve the pages on port {config.port or DEFAULT_PORT} of {config.host}: "
            f"{cause}. Choose another with --web-port."
        )
        return
    print(listener.getsockname()[1], flush=True)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)

    gc.disable()  # What imports make is never garbage, and looking would take a third of the start.
    from plyground_web.server import serve  # Only now, so that the referee does not wait for it.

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
