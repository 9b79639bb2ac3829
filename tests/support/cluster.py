"""A Ray cluster of two nodes on this host, bound to loopback."""

import contextlib
import os
import shutil
import sys
import tempfile

import psutil

from support.terminal import Background, free_port

ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # It selects loopback, on Linux too.
    "RAY_AUTH_MODE": "disabled",
}
_QUICK_TO_MISS_A_NODE = {
    "RAY_health_check_period_ms": "500",
    "RAY_health_check_initial_delay_ms": "0",
}


class Cluster:
    def __init__(self):
        self._folder = tempfile.mkdtemp(prefix="ray-")  # Its sockets need a short path.
        self.address = f"127.0.0.1:{(port := free_port())}"
        self.nodes = []
        self._start(
            "--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={self._folder}"
        )

    def add_node(self):
        return self._start(f"--address={self.address}")

    def processes(self, node):
        parent = psutil.Process(node.process.pid)
        return [parent, *parent.children(recursive=True)]

    def kill(self, node):
        self.nodes.remove(node)
        for process in self.processes(node)[::-1]:  # The agents first, as may happen in a shutdown.
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        node.wait()

    def close(self):
        for node in self.nodes[::-1]:
            self.kill(node)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start(self, *options):
        command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--num-cpus=2"]
        command += ["--node-ip-address=127.0.0.1", "--object-store-memory=100000000"]
        command += ["--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"]
        # A node has none of the user's files.
        own = {"XDG_DATA_HOME": f"{self._folder}/data"}
        environment = os.environ | ENVIRONMENT | _QUICK_TO_MISS_A_NODE | own
        self.nodes.append(node := Background([*command, *options], self._folder, env=environment))
        node.wait_for("Ray runtime started")
        return node
