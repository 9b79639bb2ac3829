"""What PostgreSQL and Ray cost the referee, beside SQLite and local processes.

It needs a database that it may write to in BENCHMARK_DB, and a cluster's address in BENCHMARK_RAY.
"""

import os
import time
from collections.abc import Iterator

import psutil

from benchmarks.commands import ask, scratch, start
from benchmarks.figures import Figure

ROUNDS = 5000
WATCHED_SECONDS = 30

_THINKER = """import time
from plyground_agents import Agent
class Thinker(Agent):
    def choose(self, turn):
        until = time.monotonic() + 1
        while time.monotonic() < until:
            pass
        return turn.rng.choice(turn.moves)
"""


def measure() -> Iterator[Figure]:
    if db := os.environ.get("BENCHMARK_DB"):
        ours, usual = _matches_a_second(db), _matches_a_second("plyground.db")
        rates = f"{ours:,.0f} matches/s against {usual:,.0f}: {ours / usual:.2f}"
        yield Figure(f"{2 * ROUNDS:,} matches in PostgreSQL, against SQLite", rates)
    if ray := os.environ.get("BENCHMARK_RAY"):
        for where, options in {"on Ray": ["--ray", ray], "locally": []}.items():
            one, two = (_share_of_a_core(matches, options) for matches in (1, 2))
            shares = ", ".join(f"{name} {one[name]:.2%} and {two[name]:.2%}" for name in one)
            yield Figure(f"A core's share for one live match and for two, {where}", shares)


def _matches_a_second(db: str) -> float:
    words = ["-g", "connect4", "-a", "random", "random", "--concurrency", 256, "--slots", 256]
    with scratch() as folder:
        began = time.perf_counter()
        played: int = ask(folder, "run", *words, "--rounds", ROUNDS, "--db", db)["matches"]
        return played / (time.perf_counter() - began)


def _share_of_a_core(matches: int, options: list[str]) -> dict[str, float]:
    """Measure the CPU use of the referee and the Ray driver, with agents that take 1 s a move."""
    with scratch() as folder:
        (folder / "thinker.py").write_text(_THINKER)
        words = ["-g", "othello", "-a", "thinker.py", "thinker.py", "--concurrency", matches]
        referee = start(folder, "run", *words, *options)
        try:
            time.sleep(WATCHED_SECONDS)  # Until they have started up.
            watched: dict[str, psutil.Process] = {"referee": referee}
            for child in referee.children():
                if child.cmdline()[-1].endswith(".driver"):
                    watched["driver"] = child
            before = {name: sum(process.cpu_times()[:2]) for name, process in watched.items()}
            time.sleep(WATCHED_SECONDS)
            return {
                name: (sum(process.cpu_times()[:2]) - before[name]) / WATCHED_SECONDS
                for name, process in watched.items()
            }
        finally:
            referee.terminate()
            referee.wait()
