"""Assigns CPU cores to sandboxes, so that two share a core only if no other is free."""

import hashlib
import os
import socket
from pathlib import Path

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")  # Some versions of gVisor lack it.


class Core:
    """One sandbox's core, claimed by binding an abstract socket, which ends with its process."""

    def __init__(self) -> None:
        self._allowed = sorted(os.sched_getaffinity(0))
        self.number = self._allowed[os.getpid() % len(self._allowed)]
        self._claim: socket.socket | None = None
        # Every process outside a sandbox can work out these names, and none inside can.
        boot = _BOOT_ID.read_bytes() if _BOOT_ID.exists() else b""
        self._prefix = f"\0plyground-{hashlib.sha256(boot).hexdigest()[:16]}-core-"

    def claim(self) -> None:
        """Take a free core, preferably the previous one. If none is free, `number` stays."""
        self.release()
        self._claim = socket.socket(socket.AF_UNIX)
        for number in [self.number, *self._allowed]:
            try:
                self._claim.bind(f"{self._prefix}{number}")
            except OSError:
                continue
            self.number = number
            return

    def release(self) -> None:
        if self._claim:
            self._claim.close()
            self._claim = None
