"""Looks at processes that may exit at any moment."""

import contextlib

import psutil


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def live_children(pid, word=None):
    """The children that are running, or only those with a word in their command."""
    found = []
    for child in psutil.Process(pid).children():
        with contextlib.suppress(psutil.NoSuchProcess):
            if is_alive(child.pid) and (word is None or word in child.cmdline()):
                found.append(child)
    return found
