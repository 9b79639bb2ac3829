"""Judges, from outside a sandbox, the system calls that Landlock and a filter cannot.

A handler returns None to let the kernel make the call, or the result of having made the call
itself. It raises `OSError` to refuse.
"""

import contextlib
import errno
import os
import signal
import socket
import stat
import struct
from collections.abc import Callable, Iterator

from plyground_sandbox import groups, kernel, notifications, syscalls
from plyground_sandbox.limits import TASKS
from plyground_sandbox.notifications import Call
from plyground_sandbox.policy import Policy
from plyground_sandbox.subgroups import Subgroups, process_of

_AT_FDCWD = -100
_SHARED_MEMORY = "/dev/shm/"
_SA_NOCLDWAIT, _SA_RESTART = 2, 0x10000000
_LONGEST_SOCKET_ADDRESS = 110
_TWO_TIMES_BYTES = 32


class Supervisor:
    def __init__(self, policy: Policy, group: int) -> None:
        self._policy = policy
        self._group = group
        self._folder = os.path.realpath(policy.folder)
        self._tasks_at_most = 1
        self._subgroups = Subgroups(group)
        handlers: dict[str, Callable[[Call], int | None]] = {
            "clone": self._start_task,
            "fork": self._start_task,
            "vfork": self._start_task,
            "kill": self._kill,
            "tkill": self._check_target,
            "tgkill": self._check_target,
            "setsid": lambda call: self._start_group(process_of(call.thread)),
            "setpgid": self._set_group,
            "getpgrp": lambda call: self._subgroups.group_of(process_of(call.thread)),
            "getpgid": lambda call: self._subgroups.group_of(_target_or_caller(call)),
            "rt_sigaction": self._handle_sigchld,
            "connect": self._connect,
            "chmod": lambda call: self._chmod(call, _AT_FDCWD, call.path(0), call.integer(1)),
            "fchmod": lambda call: self._chmod(call, call.integer(0), "", call.integer(1)),
            "fchmodat": lambda c: self._chmod(c, c.integer(0), c.path(1), c.integer(2)),
            "utimensat": self._set_times,
            "truncate": self._truncate,
            "open": lambda call: self._open_shared(call, call.path(0), call.integer(1)),
            "openat": lambda call: self._open_shared(call, call.path(1), call.integer(2)),
            "link": lambda call: self._link_shared(call.path(0), call.path(1)),
            "linkat": lambda call: self._link_shared(call.path(1), call.path(3)),
            "unlink": lambda call: self._unlink_shared(call.path(0)),
            "unlinkat": lambda call: self._unlink_shared(call.path(1)),
        }
        self._handlers = {syscalls.number_of(name): handler for name, handler in handlers.items()}

    def serve(self, listener: int) -> None:
        """Answer calls until the sandbox is empty. After that, any supervised call fails."""
        try:
            for call in notifications.calls(listener):
                self._answer(call)
        finally:
            os.close(listener)

    def _answer(self, call: Call) -> None:
        try:
            result = self._handlers[call.number](call)
        except OSError as error:
            call.fail(error.errno or errno.EIO)
        except (OverflowError, ValueError, struct.error):
            call.fail(errno.EINVAL)
        else:
            if result is None:
                call.allow()
            else:
                call.finish(result)

    # Processes. RLIMIT_NPROC counts all of a user's processes, and does not bind root.

    def _start_task(self, call: Call) -> None:
        if self._tasks_at_most >= TASKS:
            self._tasks_at_most = len(groups.threads(self._group))
        if self._tasks_at_most >= TASKS:
            raise OSError(errno.EAGAIN, "Too many processes")
        self._tasks_at_most += 1

    def _check_target(self, call: Call) -> None:
        """Refuse a signal to a process outside. Landlock does so only from ABI 6."""
        if os.getpgid(call.integer(0)) != self._group:
            raise OSError(errno.EPERM, "Not in the sandbox")

    def _kill(self, call: Call) -> int | None:
        target, number = call.integer(0), call.integer(1)
        if target > 0:
            self._check_target(call)
            return None
        group = -target or self._subgroups.group_of(process_of(call.thread))
        members = self._subgroups.members(group)
        if not members:
            raise OSError(errno.ESRCH, "No such group in the sandbox")
        call.finish(0)  # Answer first: a signal would make the waiting caller repeat the call.
        for pid in members:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        return 0

    def _start_group(self, leader: int) -> int:
        self._subgroups.group_of(leader)  # Refuses a process outside the sandbox.
        self._subgroups.create(leader)
        return leader

    def _set_group(self, call: Call) -> int:
        """A process that asks to join another's group stays in its parent's."""
        process = _target_or_caller(call)
        if call.integer(1) in (0, process):
            self._start_group(process)
        return 0

    def _handle_sigchld(self, call: Call) -> None:
        """Edit a new SIGCHLD action, so that it restarts calls and is never ignored.

        Without SA_RESTART, a child's exit would fail a `fork` that is waiting for the supervisor.
        With SIGCHLD ignored, the children's CPU time would not be counted.
        """
        if address := call.arguments[1]:
            handler, flags = struct.unpack("QQ", call.read(address, 16))
            handler = signal.SIG_DFL if handler == signal.SIG_IGN else handler
            call.write(address, struct.pack("QQ", handler, flags & ~_SA_NOCLDWAIT | _SA_RESTART))

    # Landlock does not judge these calls. We make each for the caller, inside its own folder.

    def _chmod(self, call: Call, folder: int, path: str, mode: int) -> int:
        with self._own_file(call, folder, path) as file:
            is_folder = stat.S_ISDIR(os.stat(file).st_mode)
            # A folder stays open to its owner, so that it can be measured and removed.
            os.chmod(file, mode & 0o777 | (0o700 if is_folder else 0))
        return 0

    def _set_times(self, call: Call) -> int:
        _, has_path, times, *_ = call.arguments
        with self._own_file(call, call.integer(0), call.path(1) if has_path else "") as file:
            given = call.read(times, _TWO_TIMES_BYTES).ljust(_TWO_TIMES_BYTES) if times else None
            return kernel.call("utimensat", _AT_FDCWD, file.encode(), given, 0)

    def _truncate(self, call: Call) -> int:
        with self._own_file(call, _AT_FDCWD, call.path(0)) as file:
            if call.arguments[1] > self._policy.folder_bytes:
                raise OSError(errno.EFBIG, "File too large")
            os.truncate(file, call.arguments[1])
        return 0

    def _connect(self, call: Call) -> int:
        """Connect a new socket, and put it in the place of the caller's."""
        address = call.read(call.arguments[1], min(call.arguments[2], _LONGEST_SOCKET_ADDRESS))
        path = os.fsdecode(address[2:].partition(b"\0")[0])
        if not path:
            raise OSError(errno.EACCES, "An abstract socket may be anyone's")
        descriptor = call.integer(0)
        with self._own_file(call, _AT_FDCWD, path) as file, socket.socket(socket.AF_UNIX) as new:
            new.setblocking(False)
            new.connect(file)
            new.setblocking(not groups.open_flags(call.thread, descriptor) & os.O_NONBLOCK)
            call.give(new.fileno(), replacing=descriptor)
        return 0

    @contextlib.contextmanager
    def _own_file(self, call: Call, folder: int, path: str) -> Iterator[str]:
        """Yield a path to the file that cannot be redirected. Refuse one outside the folder."""
        start = "cwd" if folder == _AT_FDCWD else f"fd/{folder}"
        whole = os.path.join(f"/proc/{call.thread}/{start}", path)
        descriptor = os.open(whole if path else whole.removesuffix("/"), os.O_PATH)
        try:
            file = f"/proc/self/fd/{descriptor}"
            if not f"{os.readlink(file)}/".startswith(f"{self._folder}/"):
                raise OSError(errno.EACCES, "Outside the sandbox's folder")
            yield file
        finally:
            os.close(descriptor)

    # `multiprocessing` needs /dev/shm, which all users share. Its files go to the folder instead.

    def _open_shared(self, call: Call, path: str, flags: int) -> int | None:
        if not (own := self._redirected(path)):
            return None
        flags &= os.O_CREAT | os.O_EXCL | os.O_TRUNC
        descriptor = os.open(own, flags | os.O_RDWR | os.O_NOFOLLOW, 0o600)
        try:
            return call.give(descriptor)
        finally:
            os.close(descriptor)

    def _link_shared(self, old: str, new: str) -> int | None:
        own_old, own_new = self._redirected(old), self._redirected(new)
        if not (own_old and own_new):
            return None
        os.link(own_old, own_new, follow_symlinks=False)
        return 0

    def _unlink_shared(self, path: str) -> int | None:
        if not (own := self._redirected(path)):
            return None
        os.unlink(own)
        return 0

    def _redirected(self, path: str) -> str | None:
        name = path.removeprefix(_SHARED_MEMORY)
        if name == path or "/" in name:
            return None
        return f"{self._folder}/.shm-{name}"


def _target_or_caller(call: Call) -> int:
    return call.integer(0) or process_of(call.thread)
