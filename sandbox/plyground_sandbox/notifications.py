"""Receives and answers the system calls that a seccomp filter hands to its supervisor."""

import contextlib
import ctypes
import fcntl
import os
import select
import struct
from collections.abc import Iterator
from dataclasses import dataclass

# The ioctls and structures of <linux/seccomp.h>.
_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_NOTIFICATION = struct.Struct("QIIiIQ6Q")
_RESPONSE = struct.Struct("QqiI")
_DESCRIPTOR = struct.Struct("QIIII")
_CONTINUE = _REPLACE = 1
_LONGEST_PATH = 4096


@dataclass(frozen=True)
class Call:
    """A system call whose thread is waiting for an answer.

    Other threads can change the caller's memory at any time. So what is read from it must never
    be the reason to `allow` a call that the kernel would not have judged by itself.
    """

    listener: int
    id: int
    thread: int
    number: int
    arguments: tuple[int, ...]

    def integer(self, index: int) -> int:
        """Return an argument that the kernel takes as an `int`."""
        return ctypes.c_int(self.arguments[index]).value

    def read(self, address: int, size: int) -> bytes:
        with self._memory() as memory:
            return os.pread(memory, size, address)

    def write(self, address: int, data: bytes) -> None:
        with self._memory() as memory:
            os.pwrite(memory, data, address)

    def path(self, index: int) -> str:
        return os.fsdecode(self.read(self.arguments[index], _LONGEST_PATH).partition(b"\0")[0])

    def give(self, descriptor: int, *, replacing: int | None = None) -> int:
        """Copy one of the supervisor's descriptors to the caller, and return its number there."""
        flags = 0 if replacing is None else _REPLACE
        request = _DESCRIPTOR.pack(self.id, flags, descriptor, replacing or 0, os.O_CLOEXEC)
        return int(fcntl.ioctl(self.listener, _ADD_DESCRIPTOR, bytearray(request)))

    def allow(self) -> None:
        self._respond(0, 0, _CONTINUE)

    def finish(self, result: int) -> None:
        self._respond(result, 0, 0)

    def fail(self, error_number: int) -> None:
        self._respond(0, -error_number, 0)

    def _respond(self, result: int, error: int, flags: int) -> None:
        # ENOENT: a signal has interrupted the caller. EINPROGRESS: it has been answered already.
        with contextlib.suppress(FileNotFoundError, BlockingIOError):
            fcntl.ioctl(self.listener, _SEND, _RESPONSE.pack(self.id, result, error, flags))

    @contextlib.contextmanager
    def _memory(self) -> Iterator[int]:
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDWR)
        try:
            yield memory
        finally:
            os.close(memory)


def calls(listener: int) -> Iterator[Call]:
    """Yield each call in turn, until no process has the filter any more."""
    waiting = select.poll()
    waiting.register(listener, select.POLLIN)
    while waiting.poll()[0][1] & select.POLLIN:
        notification = bytearray(_NOTIFICATION.size)
        try:
            fcntl.ioctl(listener, _RECEIVE, notification)
        except (FileNotFoundError, InterruptedError):  # A signal interrupted one end or the other.
            continue
        id, thread, _, number, _, _, *arguments = _NOTIFICATION.unpack(notification)
        yield Call(listener, id, thread, number, tuple(arguments))
