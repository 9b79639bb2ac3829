import math
import subprocess
import sys

import psutil
import pytest

from plyground_server.launch.process_trees import ProcessTree
from support.terminal import wait_until

# Holds 100 MB, and for each line of its input reaps its last fork and makes another.
FORKER = """
import os, sys, time
held, child = b"x" * 100 * 2**20, 0
for line in sys.stdin:
    if child:
        os.waitpid(child, 0)
    if not (child := os.fork()):
        time.sleep(60)
        os._exit(0)
    print(child, flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks an agent.")
def test_a_fork_that_had_exited_does_not_spoil_later_readings_of_memory():
    command, pipe = [sys.executable, "-c", FORKER], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as parent:
        tree = ProcessTree("mark")
        tree.adopt(parent.pid)
        readings = []
        for is_killed_first in (True, False):
            print(file=parent.stdin, flush=True)
            fork = psutil.Process(int(parent.stdout.readline()))
            tree.adopt(fork.pid)
            if is_killed_first:
                fork.kill()
                wait_until(lambda fork=fork: fork.status() == psutil.STATUS_ZOMBIE)
            readings.append(tree.measure(math.inf).memory / 2**20)
            fork.kill()
            tree.forget(fork.pid)
    assert all(100 < megabytes < 150 for megabytes in readings), readings
