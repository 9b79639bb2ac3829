"""Runs the real command, and watches what it uses."""

import contextlib
import json
import os
import re
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import psutil

PLYGROUND = (sys.executable, "-m", "plyground_cli")


class Run(NamedTuple):
    seconds: float  # From the command's start to its end.
    moves: int  # The agents' own, without the openings.
    megabytes: float  # The referee's peak.


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="plyground-") as folder:
        yield Path(folder)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def start(folder: Path, *words: object, log: str = "log") -> psutil.Popen:
    with (folder / log).open("a") as output:
        command, environment = [*PLYGROUND, *map(str, words)], _environment(folder)
        return psutil.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)


def finish(folder: Path, *command: str) -> str:
    """Run any command to its end, and return what it printed."""
    environment = _environment(folder)
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def _environment(folder: Path) -> dict[str, str]:
    own = {"PLYGROUND_CONFIG": str(folder / "config"), "XDG_DATA_HOME": str(folder / "data")}
    # An installed package has its bytecode. So a checkout must not be compiled at every start.
    return os.environ | own | {"PYTHONDONTWRITEBYTECODE": ""}


@contextlib.contextmanager
def serving(folder: Path, *words: object) -> Iterator[tuple[psutil.Popen, str]]:
    """A referee on a free port, and its address."""
    referee = start(folder, "serve", "--port", 0, "--no-web", *words)
    try:
        while not (found := re.search(r"Listening on (\S+)\. ", (folder / "log").read_text())):
            if referee.poll() is not None:
                raise RuntimeError((folder / "log").read_text())
            time.sleep(0.05)
        yield referee, found[1]
    finally:
        referee.terminate()
        referee.wait()


def ask(folder: Path, *words: object) -> Any:
    return json.loads(finish(folder, *PLYGROUND, *map(str, words), "--format", "json"))


def select(folder: Path, query: str) -> list[Any]:
    with contextlib.closing(sqlite3.connect(folder / "plyground.db")) as connection:
        return connection.execute(query).fetchall()


def peak_megabytes(process: psutil.Process) -> float:
    """Linux keeps the high-water mark, so no spike is missed."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def random_against_random(rounds: int, at_once: int) -> Run:
    with scratch() as folder:
        began, peak = time.perf_counter(), 0.0
        referee = random_matches(folder, rounds, at_once)
        while referee.poll() is None:
            peak = max(peak, peak_megabytes(referee))
            time.sleep(0.05)
        seconds = time.perf_counter() - began
        return Run(seconds, count_moves(folder, rounds), peak)


def random_matches(folder: Path, rounds: int, at_once: int, *options: object) -> psutil.Popen:
    words = ["run", "-g", "connect4", "-a", "random", "random", "--rounds", rounds, *options]
    return start(folder, *words, "--concurrency", at_once, "--slots", at_once)


def count_moves(folder: Path, rounds: int) -> int:
    """Count the agents' moves in `random_matches`, and check that each match was played out."""
    count = "sum(json_array_length(moves) - opening_plies), sum(reason = 'rules')"
    ((moves, matches),) = select(folder, f"SELECT {count} FROM matches")
    if matches != 2 * rounds:
        raise RuntimeError((folder / "log").read_text())
    return int(moves)
