"""Lets root run a command as `nobody`, even where Python lies in a folder closed to others.

unshare --mount python ordinary_user.py COMMAND…
"""

import os
import subprocess
import sys
from pathlib import Path

NOBODY = 65534


def _open_the_way_to(needed):
    """Covers each closed folder, in this namespace, with an open one that holds what is needed."""
    descriptors = {path: os.open(path, os.O_PATH) for path in needed}
    closed = {f for path in needed for f in path.parents if not f.stat().st_mode & 0o001}
    for folder in sorted(closed, reverse=True):
        subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", folder], check=True)
    for path, descriptor in sorted(descriptors.items()):
        if closed & set(path.parents):
            path.mkdir(parents=True, exist_ok=True)
            source = f"/proc/self/fd/{descriptor}"
            command = ["mount", "--no-canonicalize", "--bind", source, path]
            subprocess.run(command, check=True, pass_fds=[descriptor])


if __name__ == "__main__":
    _open_the_way_to(
        {Path(p).resolve() for p in (sys.base_prefix, sys.prefix, __file__ + "/../../..")}
    )
    os.chdir("/")
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    os.execve(sys.argv[1], sys.argv[1:], {"PATH": os.defpath, "LANG": "C.UTF-8"})
