"""Random against random at Connect Four, beside kaggle-environments' connectx."""

import contextlib
import io
import time
from collections.abc import Iterator

from benchmarks.commands import random_against_random
from benchmarks.figures import Figure

ROUNDS = 2500
_PEER_SECONDS = 5


def measure() -> Iterator[Figure]:
    """Our time is the whole command's, start-up and final ratings included."""
    before = _kaggle_moves_per_second()
    short, long = (random_against_random(rounds, 256) for rounds in (ROUNDS, 10 * ROUNDS))
    ours, theirs = long.moves / long.seconds, (before + _kaggle_moves_per_second()) / 2
    yield Figure(
        f"{20 * ROUNDS:,} matches, 256 at once, beside connectx",
        f"{ours:,.0f} moves a second against {theirs:,.0f}: {ours / theirs:.1f} times as many",
        "at least 60 times",
        ours >= 60 * theirs,
    )
    yield Figure(
        f"Ten times {2 * ROUNDS:,} matches",
        f"{long.seconds / short.seconds:.1f} times the time, and {long.megabytes:.0f} MB "
        f"against {short.megabytes:.0f} MB",
        "at most 11 times, and a tenth more memory",
        long.seconds <= 11 * short.seconds and long.megabytes <= 1.1 * short.megabytes,
    )


def _kaggle_moves_per_second() -> float:
    with contextlib.redirect_stdout(io.StringIO()):  # It lists the games that it cannot load.
        import kaggle_environments

    connectx, moves, began = kaggle_environments.make("connectx"), 0, time.perf_counter()
    while (seconds := time.perf_counter() - began) < _PEER_SECONDS:
        moves += len(connectx.run(["random", "random"])) - 1
    return moves / seconds
