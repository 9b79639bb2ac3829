"""Separates a child process from the terminal's Ctrl-C, and from its parent's pipe."""

import os
import subprocess
import sys
from typing import Any, BinaryIO


def own_group(*, is_new_session: bool = True) -> dict[str, Any]:
    """Return the options of `Popen` that start a child in a process group of its own.

    Ctrl-C then reaches only the parent, which stops its children in order.
    """
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True} if is_new_session else {"process_group": 0}


def take_stdin() -> BinaryIO:
    """Return this process's input as a private stream, and make the standard input empty.

    Call this before a thread waits for input. On Windows, whatever examines a pipe waits behind a
    pending read. NumPy examines the standard input as it loads, here or in a child process.
    """
    taken = os.fdopen(os.dup(0), "rb")
    empty = os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    return taken
