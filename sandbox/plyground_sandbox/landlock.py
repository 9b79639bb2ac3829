"""Builds the Landlock ruleset, which decides the files that a sandbox may open."""

import contextlib
import os
import stat
import struct
from collections.abc import Iterable

from plyground_sandbox.kernel import call
from plyground_sandbox.policy import SandboxUnavailable

ABI_VARIABLE = "PLYGROUND_LANDLOCK_ABI"  # Caps the ABI, to test what an older kernel would do.

# Landlock's system calls have the same numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_PATH_BENEATH = 1

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICES = 1 << 6 | 1 << 11
_TRUNCATE = 1 << 14
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_RIGHTS_BY_ABI = {1: 2**13 - 1, 2: 2**14 - 1, 3: 2**15 - 1}
_SCOPES_ABI = 6
_SIGNALS_AND_ABSTRACT_SOCKETS = 3

LIST = _READ_DIR
READ = _EXECUTE | _READ_FILE | _READ_DIR
WRITE = _RIGHTS_BY_ABI[3] & ~_MAKE_DEVICES


def abi() -> int:
    try:
        offered = call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        offered = 0
    version = min(offered, int(os.environ.get(ABI_VARIABLE, offered)))
    if version < 1:
        raise SandboxUnavailable("the kernel has no Landlock, which came with Linux 5.13")
    return version


def make_ruleset(rules: Iterable[tuple[str, int]]) -> int:
    """Return a new ruleset's descriptor. Each rule is a path, and the rights at and below it."""
    version = abi()
    handled = _RIGHTS_BY_ABI[min(version, 3)]
    scopes = _SIGNALS_AND_ABSTRACT_SOCKETS if version >= _SCOPES_ABI else 0
    attributes = struct.pack("QQQ", handled, 0, scopes)
    ruleset = call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in rules:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            _add_rule(ruleset, path, rights & handled)
    return ruleset


def _add_rule(ruleset: int, path: str, rights: int) -> None:
    file = os.open(path, os.O_PATH)
    try:
        if not stat.S_ISDIR(os.fstat(file).st_mode):
            rights &= _FILE_RIGHTS
        call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, file), 0)
    finally:
        os.close(file)
