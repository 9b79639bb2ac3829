"""Runs each sandbox as a user of its own, for root on a machine that has no Landlock.

Files' permissions then do the work of Landlock, and the kernel's rules between users do the work
of the supervisor. Whoever calls `switch_on` must first close all that no sandbox may read.
This module can be imported on any system.
"""

import contextlib
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from plyground_sandbox import folders
from plyground_sandbox.policy import Policy

# The switch is a file in this installation, since a variable could be inherited by accident.
_SWITCH = Path(sys.prefix, "plyground-own-users")
_IDS = range(20_000, 60_000)  # Above ordinary accounts, and within a user namespace's usual range.
_PR_SET_DUMPABLE = 4


def switch_on() -> None:
    """Apply to every later sandbox of this installation, which must be a disposable one."""
    _SWITCH.touch()


def are_used() -> bool:
    return _SWITCH.exists()


def make_user(policy: Policy) -> int:
    """Choose an id that no process has, and give that user the policy's folder."""
    taken = set(map(_owner_of, filter(str.isdecimal, os.listdir("/proc"))))
    while (user := secrets.choice(_IDS)) in taken:
        pass
    for path in [policy.folder, *dict(folders.walk(policy.folder))]:
        os.chown(path, user, user, follow_symlinks=False)
    for parent in filter(_is_temporary, Path(policy.folder).parents):
        _add_permissions(parent, 0o001)
    for root in filter(_is_temporary, map(Path, policy.readable)):
        for readable in [root, *root.rglob("*")] if root.exists() else []:
            _add_permissions(readable, 0o005)
    return user


@contextlib.contextmanager
def inspecting(pid: int) -> Iterator[None]:
    """Let this thread read a process's files in /proc. In a container, only its own user may."""
    if not are_used() or not (user := _owner_of(pid)):
        yield
        return
    _open_files_as(user)
    try:
        yield
    finally:
        _open_files_as(0)


def _open_files_as(user: int) -> None:
    from plyground_sandbox.kernel import call

    with contextlib.suppress(OSError):  # Only gVisor refuses, since it lacks these calls.
        call("setfsgid", user)
        call("setfsuid", user)
        if not user:  # Otherwise the referee could not inspect us in turn.
            call("prctl", _PR_SET_DUMPABLE, 1, 0, 0, 0)


def _owner_of(pid: int | str) -> int | None:
    try:
        return os.stat(f"/proc/{pid}").st_uid
    except OSError:
        return None


def _is_temporary(path: Path) -> bool:
    return Path(tempfile.gettempdir()) in path.parents


def _add_permissions(path: Path, permissions: int) -> None:
    path.chmod(path.stat().st_mode | permissions)
