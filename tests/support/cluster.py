"""A Ray cluster of two nodes on this host, bound to loopback, which asks for a token."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from support.terminal import Background

_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # It selects loopback, on Linux too.
}


class Cluster:
    def __init__(self):
        self._folder = tempfile.mkdtemp(prefix="ray-")  # Its sockets need a short path.
        self.nodes, self.address = [], ""
        self.token = self._generate_token()
        # It lies among the nodes' libraries, where a sandbox could read any other file.
        self.token_file = Path(self._folder, "libraries/token")
        self.token_file.parent.mkdir()
        self.token_file.write_text(self.token)
        self.environment = _ENVIRONMENT | {"RAY_AUTH_TOKEN_PATH": str(self.token_file)}
        self.add_node()

    def _generate_token(self):
        """Run the manual's command, which also writes the token into the home folder."""
        self.home = f"{self._folder}/home"
        command = [Path(sys.executable).with_name("ray"), "get-auth-token", "--generate"]
        variables = _ENVIRONMENT | {"HOME": self.home}
        Path(self.home).mkdir()
        return subprocess.check_output(command, env=variables, text=True, stderr=subprocess.DEVNULL)

    def add_node(self):
        command = [sys.executable, "-P", Path(__file__).with_name("ray_node.py"), self._folder]
        own = {"XDG_DATA_HOME": f"{self._folder}/data"}  # A node has none of the user's files.
        own |= {"RAY_AUTH_TOKEN": self.token, "LD_LIBRARY_PATH": str(self.token_file.parent)}
        node = Background(
            [*command, *filter(None, [self.address])],
            self._folder,
            stdin=subprocess.PIPE,
            env=os.environ | self.environment | own,
        )
        self.address = node.wait_for(r"The head is at (\S+)\.")[1]
        self.nodes.append(node)

    def processes(self, node):
        parent = psutil.Process(node.process.pid)
        return [parent, *parent.children(recursive=True)]

    def kill(self, node):
        self.nodes.remove(node)
        for process in self.processes(node)[::-1]:  # The agents first, as may happen in a shutdown.
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        node.process.stdin.close()
        node.wait()

    def close(self):
        for node in self.nodes[::-1]:
            self.kill(node)
        shutil.rmtree(self._folder, ignore_errors=True)
