"""Chooses the paths that a sandbox may read: programs and libraries, but no user's data."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from plyground_sandbox import landlock
from plyground_sandbox.policy import Policy

_PREFIXES = ("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix)
_UNDER_A_PREFIX = ("bin", "sbin", "games", "lib", "lib32", "lib64", "libexec", "include", "share")
_UNDER_A_TOOLCHAIN = ("bin", "lib", "libexec", "include", "conf")
# Not the whole of /etc, where root can read password hashes and keys. Not the whole of /proc,
# where anyone can read other processes' command lines.
_SYSTEM_FILES = """
    /etc/alternatives /etc/ld.so.* /etc/localtime /etc/timezone /etc/passwd /etc/group
    /etc/nsswitch.conf /etc/os-release /etc/mime.types /etc/ssl/openssl.cnf /etc/fonts
    /etc/crypto-policies /etc/python3* /etc/java* /etc/perl /etc/R /etc/mono
    /proc/cpuinfo /proc/meminfo /proc/stat /proc/loadavg /proc/uptime /sys/devices/system/cpu
    /sys/kernel/mm/transparent_hugepage /dev/random /dev/urandom /nix/store
"""
_WRITABLE_DEVICES = ("/dev/null", "/dev/zero")


class Paths:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._private = _resolved([*policy.private, os.path.expanduser("~")])
        self._withheld = _resolved(policy.withheld)
        system = [
            *(f"{prefix}/{folder}" for prefix in _PREFIXES for folder in _UNDER_A_PREFIX),
            *(path for pattern in _SYSTEM_FILES.split() for path in glob.glob(pattern)),
            f"{sys.prefix}/pyvenv.cfg",
        ]
        # A search path may name a whole home or course folder, which is no library.
        searched = [*sys.path, *os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)]
        libraries = {f for f in _resolved(filter(None, searched)) if not self._holds_private(f)}
        self._roots = _resolved([*system, *self._toolchains(), *policy.readable]) | libraries

    def rules(self) -> Iterator[tuple[str, int]]:
        for root in self._roots:
            yield from self._readable_parts(root)
        yield "/proc", landlock.LIST  # For a process to list its own threads and descriptors.
        for path in (self._policy.folder, *_WRITABLE_DEVICES):
            yield path, landlock.WRITE

    def _toolchains(self) -> Iterator[str]:
        """Find compilers and runtimes that are installed elsewhere, as by nvm, from the PATH."""
        prefixes = [os.path.dirname(f) for f in os.get_exec_path() if os.path.basename(f) == "bin"]
        for prefix in _resolved(filter(None, [*prefixes, os.environ.get("JAVA_HOME")])):
            if (prefix / "lib").is_dir() and not self._holds_private(prefix):
                yield from (f"{prefix}/{folder}" for folder in _UNDER_A_TOOLCHAIN)

    def _holds_private(self, folder: Path) -> bool:
        return any(private.is_relative_to(folder) for private in self._private)

    def _readable_parts(self, path: Path) -> Iterator[tuple[str, int]]:
        """Landlock has no deny rule, so a folder with a hidden part is allowed entry by entry."""
        if path in self._private or path in self._withheld:
            return
        holds_withheld = any(hidden.is_relative_to(path) for hidden in self._withheld)
        if not holds_withheld and not self._holds_private(path):
            yield str(path), landlock.READ
            return
        if holds_withheld:
            yield str(path), landlock.LIST  # Python lists a folder to import from it.
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from self._readable_parts(entry)


def _resolved(paths: Iterable[str]) -> set[Path]:
    return {Path(os.path.realpath(path)) for path in paths if os.path.exists(path)}
