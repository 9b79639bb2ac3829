"""A container's health check: `python -m plyground_cli.health [HOST:PORT]` exits 0 if ready."""

import sys

from plyground_agents.transport.health import is_ready
from plyground_agents.transport.wire import Address, RefereeError


def main(server: str = "localhost") -> None:
    try:
        if not is_ready(Address(server)):
            sys.exit("The referee is not ready.")
    except RefereeError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
