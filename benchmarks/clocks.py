"""Honest agents that think in threads for half their move time, on cores that are kept busy."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks.commands import scratch, select, start
from benchmarks.figures import Figure
from plyground_server.settings import count_cores

MATCHES = 2000
MOVE_SECONDS = 0.1
LOOPS_PER_CORE = 4
_MATCHES_PER_CORE = 5
_LONGEST_SECONDS = 3600

_THINK = f"""import sys, threading, time
def burn():
    while time.thread_time() < {MOVE_SECONDS / 2}:
        pass
def think():
    began = time.monotonic()
    (thread := threading.Thread(target=burn)).start()
    thread.join()
    print(time.monotonic() - began, file=sys.stderr, flush=True)
"""
_THREADED = f"""{_THINK}
from plyground_agents import Agent
class Mine(Agent):
    def choose(self, turn):
        think()
        return 1
"""
_PROGRAM = f"""{_THINK}
for line in sys.stdin:
    if line.startswith("match"):
        print("ready", flush=True)
    if line.startswith("choose"):
        think()
        print("move 1", flush=True)
"""


def measure() -> Iterator[Figure]:
    words = ["run", "-g", "coins:n=2", "-a", "threaded.py", f"stdio:{sys.executable} -S lines.py"]
    words += ["--sandbox", "--move-time", f"{MOVE_SECONDS}s", "--rounds", str(MATCHES // 2)]
    words += ["--concurrency", str(_MATCHES_PER_CORE * count_cores())]
    with scratch() as folder:
        (folder / "threaded.py").write_text(_THREADED)
        (folder / "lines.py").write_text(_PROGRAM)
        began = time.perf_counter()
        with _busy_loops():
            start(folder, *words).wait()
        minutes = (time.perf_counter() - began) / 60
        ((played, forfeits),) = select(
            folder, "SELECT count(*), sum(reason != 'rules') FROM matches"
        )
        ((voids,),) = select(folder, "SELECT count(*) FROM void_attempts")
        thinks = [float(text) for (text,) in select(folder, "SELECT output FROM logs") if text]
    late = sum(seconds > MOVE_SECONDS for seconds in thinks)
    yield Figure(
        f"{played:,} matches, threaded against stdio:, beside {LOOPS_PER_CORE} loops a core",
        f"{forfeits} forfeits and {voids} void attempts in {minutes:.0f} minutes; by the wall "
        f"clock, {late:,} of {len(thinks):,} moves were late",
        "no forfeit",
        played == MATCHES and not forfeits,
    )


@contextlib.contextmanager
def _busy_loops() -> Iterator[None]:
    spin = f"import time\nend = time.time() + {_LONGEST_SECONDS}\nwhile time.time() < end: pass"
    with contextlib.ExitStack() as stack:
        for _ in range(LOOPS_PER_CORE * count_cores()):
            # In a session of its own, since Linux shares a core out by session.
            loop = subprocess.Popen([sys.executable, "-c", spin], start_new_session=True)
            stack.enter_context(loop)
            stack.callback(loop.kill)
        yield
