"""The CPU that a new, sandboxed process for each match costs, beside starting an agent anew."""

import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.commands import scratch, select, start
from benchmarks.figures import Figure

ROUNDS = 250
_STARTS = 20
_AGENT = """from plyground_agents import Agent
class Mine(Agent):
    def choose(self, turn):
        return 1
"""
# All that an agent which speaks gRPC imports before it can connect.
_IMPORTS = "import plyground_agents.runner.code, plyground_agents.transport.launched"


def measure() -> Iterator[Figure]:
    starting = partial(subprocess.run, [sys.executable, "-c", _IMPORTS], check=True)
    anew = min(_cpu_seconds(starting) for _ in range(_STARTS))
    kept = _cpu_for_a_match("--slots", 2)
    for work, option in {"unconfined": "--no-sandbox", "sandboxed": "--sandbox"}.items():
        fresh = _cpu_for_a_match(option) - kept
        yield Figure(
            f"A new process for each match, {work}, beside starting an agent",
            f"{1000 * fresh:.0f} ms of CPU against {1000 * anew:.0f} ms: {fresh / anew:.3f}",
            "at most a tenth",
            fresh <= anew / 10,
        )


def _cpu_for_a_match(*options: object) -> float:
    """The CPU seconds that a match costs the referee and its processes, without start-up."""
    few, many = (_cpu_seconds(partial(_play, rounds, options)) for rounds in (1, ROUNDS + 1))
    return (many - few) / (2 * ROUNDS)


def _play(rounds: int, options: tuple[object, ...]) -> None:
    words = ["run", "-g", "coins:n=3", "-a", "mine.py", "random", "--concurrency", 1]
    with scratch() as folder:
        (folder / "mine.py").write_text(_AGENT)
        start(folder, *words, "--rounds", rounds, *options).wait()
        if select(folder, "SELECT sum(reason = 'rules') FROM matches") != [(2 * rounds,)]:
            raise RuntimeError((folder / "log").read_text())


def _cpu_seconds(job: Callable[[], object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    job()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
