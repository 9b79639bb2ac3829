"""A process that outlives the referee, to kill its agents if it is itself killed outright.

It reads lines of `+ MARK PID` and `- MARK`. When its input ends, the referee is gone.
"""

import shutil
import sys
import time

from plyground_server.launch.trees import Census, Tree


def main(scratch_folder: str) -> None:
    census = Census(known=set())
    for line in sys.stdin:
        match line.split():
            case ["+", mark, pid]:
                tree = census.trees.setdefault(mark, Tree(mark))
                tree.root = int(pid)
            case ["-", mark]:
                del census.trees[mark]
    for tree in census.trees.values():
        for _ in census.kill(tree):
            time.sleep(0.01)
    shutil.rmtree(scratch_folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
