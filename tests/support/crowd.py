"""Busy loops on one core, and an honest agent that thinks there."""

import contextlib
import os
import sys

import psutil

CORE = max(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0

THREADED = f"""
import os, threading, time
from plyground_agents import Agent

def think():
    os.sched_setaffinity(0, [{CORE}])
    began, cpu = time.monotonic(), time.thread_time()
    while time.thread_time() < cpu + 0.15:
        pass
    print(time.monotonic() - began, flush=True)

class Mine(Agent):
    def choose(self, turn):
        (thread := threading.Thread(target=think)).start()
        thread.join()
        return 1
"""


@contextlib.contextmanager
def busy_loops():
    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 60: pass"]
    # In sessions of their own, since Linux shares a core out by session.
    crowd = [psutil.Popen(spin, start_new_session=True) for _ in range(5)]
    try:
        for process in crowd:
            process.cpu_affinity([CORE])
        yield
    finally:
        for process in crowd:
            process.kill()
            process.wait()
