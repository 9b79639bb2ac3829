"""A network of a test's own, with an address beyond loopback and no way out."""

import contextlib
import subprocess

from support.outside import lack, need_program
from support.terminal import PLYGROUND, Background

HOST = "192.0.2.1"  # Kept for documentation, and here an address of the private namespace.


@contextlib.contextmanager
def private_network(terminal):
    """Moves the terminal into a new network namespace, and gives the words that enter it."""
    unshare = [need_program("unshare"), "--net", "--map-root-user"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        lack("network namespaces are not allowed")
    ip = need_program("ip")
    script = f"{ip} link set lo up; {ip} address add {HOST} dev lo; echo ready; exec cat"
    holder = Background([*unshare, "sh", "-ec", script], terminal.folder, stdin=subprocess.PIPE)
    holder.wait_for("ready")
    target = f"--target={holder.process.pid}"
    enter = (need_program("nsenter"), target, "--net", "--user", "--preserve-credentials")
    terminal.command = (*enter, *PLYGROUND)
    yield enter
    holder.process.stdin.close()
    holder.wait()
