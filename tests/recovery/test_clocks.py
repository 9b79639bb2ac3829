"""Time that the referee or its machine loses is not an agent's."""

import os
import re
import signal
import sys
import time
import urllib.request

import pytest

from plyground.v1 import match_pb2
from support.crowd import CORE, THREADED, busy_loops
from support.outside import need_program
from support.raw_agent import begin_match
from support.terminal import PLYGROUND, free_port, reasons, wait_until


def metrics(server):
    url = server.wait_for(r"Metrics are at (\S+)\.\n")[1]
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        found = re.findall(r"^plyground_(\S+) (\S+)$", response.read().decode(), re.MULTILINE)
    return {name: float(value) for name, value in found}


def test_a_stall_with_a_reply_waiting_costs_nobody_and_shows_in_the_metrics(terminal):
    server = terminal.serve("-g", "coins", "--match-time", "1s", "--metrics-port", 0)
    server.wait_for("Started")
    first, second = begin_match(server.join("a"), server.join("b"))
    turn = first.expect("turn")
    server.process.send_signal(signal.SIGSTOP)
    first.answer(turn)
    time.sleep(2)  # The stall's length is the point.
    server.process.send_signal(signal.SIGCONT)

    second.answer(second.expect("turn"))
    assert first.expect("turn").match_seconds_left > 0.5
    assert first.expect("match_end").outcome.reason == match_pb2.REASON_TIMEOUT  # Its own doing.
    server.wait_for(r"stalled for \d")
    server.wait_for(r"Match 1, \w against \w: timeout")
    wait_until(lambda: metrics(server)["moves_per_second"])
    shown = metrics(server)
    assert shown["loop_lag_seconds_sum"] > 1.9
    counts = [
        "moves_total",
        "matches_total",
        'forfeits_total{reason="timeout"}',
        "live_matches",
        "agent_streams",
    ]
    assert [shown[name] for name in counts] == [2, 1, 1, 1, 2]


PROGRAM = f"""
import os, sys, threading, time
def think():
    os.sched_setaffinity(0, [{CORE}])
    began = time.monotonic()
    while time.thread_time() < 0.3: pass
    print(time.monotonic() - began, "\\nmove 1", flush=True)
for line in sys.stdin:
    if line.startswith("match"): print("ready", flush=True)
    if line.startswith("choose"): threading.Thread(target=think).start()
"""


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/proc/self/schedstat"), reason="only Linux tells")  # noqa: PTH110
@pytest.mark.parametrize(
    ("agent", "code", "seconds"),
    [
        ("steady.py", THREADED.replace("thread.join()", "").replace(".start()", ".run()"), 0.4),
        ("steady.py", THREADED, 0.4),
        (f"stdio:{sys.executable} steady.py", PROGRAM, 0.6),
    ],
    ids=["one thread", "a thread for each move", "a program"],
)
def test_an_agent_that_others_crowd_off_its_core_does_not_lose_on_time(
    terminal, agent, code, seconds
):
    terminal.write("steady.py", code)
    with busy_loops():
        matches = terminal.duel(
            agent, "--move-time", f"{seconds}s", game="coins:n=2", rival="greedy"
        )
    assert reasons(matches) == ["rules"] * 2
    thinks = [float(t) for m in matches for log in m["logs"] for t in log["output"].split()]
    assert max(thinks) > seconds


@pytest.mark.slow
@pytest.mark.xdist_group("ray")  # A test on Ray crowds the same core, so they must not overlap.
@pytest.mark.parametrize("child", ["time.sleep(30)", "[time.sleep(0.2) for _ in range(150)]"])
def test_idle_children_do_not_stop_the_clock(terminal, child):
    terminal.write(
        "cheat.py",
        f"""
        import os, time
        from plyground_agents import Agent
        class Mine(Agent):
            def start(self, match):
                for _ in range(200):
                    if not os.fork():
                        {child}
                        os._exit(0)
            def choose(self, turn):
                time.sleep(12)  # Under load, 1 s on the clock takes up to about 4 s.
                return 1
        """,
    )
    terminal.command = (need_program("taskset"), "-c", str(CORE), *PLYGROUND)
    with busy_loops():
        options = ["--move-time", "1s", "--startup-time", "2m", "--concurrency", 1]
        matches = terminal.duel("cheat.py", *options, game="coins:n=9")
    assert reasons(matches) == ["timeout"] * 2


@pytest.mark.slow
def test_crowding_itself_out_gains_an_agent_nothing(terminal):
    think = """
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
        all(os.fork() for _ in range(3))
        cpu = time.thread_time()
        while time.thread_time() < cpu + 0.4:
            pass
        return 1
    """
    terminal.write_agent("many.py", think)
    assert reasons(terminal.duel("many.py", "--move-time", "600ms")) == ["timeout"] * 2


@pytest.mark.slow
def test_an_agent_that_is_still_thinking_for_a_dead_referee_is_no_no_show(terminal):
    think = """
        if not os.path.exists("thought"):
            open("thought", "w")
            while not os.path.exists("go"):
                time.sleep(0.01)
            time.sleep(3)
            raise ValueError("of a match that is no more")
        return 1
    """
    terminal.write_agent("mine.py", think)
    port, words = (
        free_port(),
        ["-g", "coins:n=5", "--rounds", 1, "--startup-time", "2s", "--move-time", "1m"],
    )
    server = terminal.serve(*words, port=port)
    for agent in ("mine.py", "random"):
        terminal.start("agent", agent, "--server", server.address)
    wait_until((terminal.folder / "thought").exists)
    server.stop(signal.SIGKILL)

    server = terminal.serve(*words, port=port)
    server.wait_for("(?s)connected.*connected")
    terminal.write("go", "")
    server.wait_for("2 matches")
    assert reasons(terminal.read("matches")) == ["rules"] * 2
