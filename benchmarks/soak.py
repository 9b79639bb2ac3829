"""Kills a referee and its agents at random moments, and checks that no match is lost or doubled.

python -m benchmarks.soak [KILLS]
"""

import contextlib
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

from benchmarks.commands import ask, free_port, scratch, start
from benchmarks.figures import Figure, print_and_exit

KILLS = 100
_ROUNDS_PER_KILL = 12
# This agent plays slowly until the last kill, so that the tournament does not end first.
_AGENT = """
import os, time
from plyground_agents import Agent

class Dawdler(Agent):
    def choose(self, turn):
        if not os.path.exists({hurry!r}):
            time.sleep(0.004)
        return turn.rng.choice(turn.moves)
"""


def measure(kills: int = KILLS) -> Iterator[Figure]:
    with scratch() as calm, scratch() as rough:
        unbroken, _ = _play(calm, 0, kills * _ROUNDS_PER_KILL)
        matches, victims = _play(rough, kills, kills * _ROUNDS_PER_KILL)
        heard = re.findall(
            r"Match (\d+) against \S+: (won|drawn|lost)", (rough / "far").read_text()
        )
        is_verified = ask(rough, "verify")["ok"]

    stored = Counter(map(_fixture, matches))
    expected = {_fixture(match): match["moves"] for match in unbroken}
    results = {str(match["id"]): _result_of_far(match) for match in matches}
    lost = len(expected.keys() - stored) + sum(results.get(id) != told for id, told in heard)
    doubled = len(matches) - len(stored)
    forfeits = [match for match in matches if match["reason"] != "rules"]
    changed = sum(m["moves"] != expected[_fixture(m)] for m in matches if m not in forfeits)
    killed = ", ".join(f"{times} of {who}" for who, times in sorted(victims.items()))
    yield Figure(
        f"{victims.total()} kills: {killed}",
        f"of {len(matches):,} matches, {lost} lost, {doubled} doubled, {changed} changed and "
        f"{len(forfeits)} forfeited; {len(heard):,} results heard; verified: {is_verified}",
        "none lost, doubled or changed, and no more forfeits than agents killed",
        is_verified
        and not (lost or doubled or changed)
        and len(forfeits) <= kills - victims["the referee"],
    )


def _play(folder: Path, kills: int, rounds: int) -> tuple[list[Any], Counter[str]]:
    """Two launched agents and a remote one, `far`. Returns the matches, and who was killed."""
    (folder / "mine.py").write_text(_AGENT.format(hurry=str(folder / "hurry")))
    port = free_port()
    agents = ["-a", "one=mine.py", "two=mine.py", "remote:far"]
    settings = ["-g", "connect4", *agents, "--rounds", rounds, "--seed", 1, "--move-time", "2s"]
    starts: dict[str, Callable[[], psutil.Popen]] = {
        "the referee": lambda: start(folder, "serve", "--port", port, "--no-web", *settings),
        "the remote agent": lambda: start(
            folder, "agent", "far=mine.py", "--server", f"127.0.0.1:{port}", log="far"
        ),
    }
    running = {who: begin() for who, begin in starts.items()}

    def wait(seconds: float, until: Callable[[], object] = lambda: False) -> None:
        """Restart any process that has ended."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not until():
            time.sleep(0.02)
            running.update(
                {who: starts[who]() for who in starts if running[who].poll() is not None}
            )

    def has_finished() -> bool:
        return "Finished tournament 1" in (folder / "log").read_text()

    rng, victims = random.Random(1), Counter[str]()
    try:
        while victims.total() < kills:
            wait(rng.uniform(0, 3))
            who = rng.choice(["the referee", *starts, "a launched agent"])
            with contextlib.suppress(psutil.Error, IndexError):
                (running.get(who) or rng.choice(_launched(running["the referee"]))).kill()
                victims[who] += 1
        if has_finished():
            raise RuntimeError("The tournament was over before the killing was.")
        (folder / "hurry").touch()
        wait(600, has_finished)
    finally:
        for process in running.values():
            process.terminate()
            process.wait()
    return ask(folder, "matches"), victims


def _launched(referee: psutil.Process) -> list[psutil.Process]:
    launched = []
    for child in referee.children():
        with contextlib.suppress(psutil.NoSuchProcess):
            if "plyground_agents" in child.cmdline():
                launched.append(child)
    return launched


def _fixture(match: Any) -> tuple[int, str, str]:
    return match["round"], match["first"], match["second"]


def _result_of_far(match: Any) -> str:
    winner = {"1-0": match["first"], "0-1": match["second"]}.get(match["result"])
    return "drawn" if match["result"] == "1/2-1/2" else "won" if winner == "far" else "lost"


if __name__ == "__main__":
    print_and_exit(measure(*map(int, sys.argv[1:])))
