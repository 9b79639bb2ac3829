"""Tells whether another installation, in an image or on a node, would play as this one does.

In a container, `python -m plyground_server.launch.probe GAME` prints what it finds.
"""

import hashlib
import importlib.util
import os
import socket
import sys
from functools import cache
from pathlib import Path

from plyground_games import SpecError, load_game


@cache
def code_digest() -> str:
    """Hash all of Plyground's source that an agent's process runs."""
    digest = hashlib.sha256()
    for package in ("plyground_common", "plyground_games", "plyground_sandbox", "plyground_agents"):
        for file in sorted(_folder_of(package).rglob("*.py")):
            digest.update(file.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


def _folder_of(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    assert spec
    return Path(str(spec.origin)).parent


def main(game: str) -> None:
    try:
        load_game(game)
        with socket.socket(socket.AF_UNIX) as referee:
            referee.connect(os.environ["PLYGROUND_SERVER"].removeprefix("unix://"))
    except SpecError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"It cannot reach the referee's socket ({error}). Docker must run on this Linux.")
    print(code_digest(), _folder_of("plyground_agents"))


if __name__ == "__main__":
    main(*sys.argv[1:])
