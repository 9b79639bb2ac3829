"""A process that outlives the referee, and ends the agents if the referee is killed outright.

It reads lines of `+ MARK PID`, `- MARK` and `containers LABEL`. When its input ends, the referee
is gone.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from plyground_common.processes import own_group
from plyground_sandbox import folders
from plyground_server.launch.process_trees import ProcessScanner, ProcessTree

_LAST_COMMAND_SECONDS = 1.0  # Docker may still be creating a container that was just requested.


class Reaper:
    def __init__(self, environment: dict[str, str] | None = None) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="plyground-"))  # The reaper removes it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self.scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=environment,
            bufsize=0,
            **own_group(),
        )

    def watch(self, tree: ProcessTree) -> None:
        self._send(f"+ {tree.mark} {tree.root}")

    def forget(self, tree: ProcessTree) -> None:
        self._send(f"- {tree.mark}")

    def watch_containers(self, label: str) -> None:
        self._send(f"containers {label}")

    def close(self) -> None:
        self._send("closing")
        self._process.communicate()

    def _send(self, line: str) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # On Windows, a broken pipe gives EINVAL.
            self._process.stdin.write(f"{line}\n".encode())


def main(scratch_folder: str) -> None:
    scanner, labels, is_orderly = ProcessScanner(known=set()), [], False
    for line in sys.stdin:
        match line.split():
            case ["+", mark, pid]:
                scanner.trees.setdefault(mark, ProcessTree(mark)).root = int(pid)
            case ["-", mark]:
                del scanner.trees[mark]
            case ["containers", label]:
                labels.append(label)
            case ["closing"]:
                is_orderly = True
    for tree in scanner.trees.values():
        for _ in scanner.kill(tree):
            time.sleep(0.01)
    for label in labels:
        _remove_containers(label)
        if not is_orderly:
            time.sleep(_LAST_COMMAND_SECONDS)
            _remove_containers(label)
    folders.remove(scratch_folder)


def _remove_containers(label: str) -> None:
    listing = ["docker", "ps", "--all", "--quiet", "--filter", f"label={label}"]
    with contextlib.suppress(OSError):
        if ids := subprocess.run(listing, capture_output=True, text=True).stdout.split():
            subprocess.run(["docker", "rm", "--force", "--volumes", *ids])


if __name__ == "__main__":
    main(*sys.argv[1:])
