"""Starts a command in a sandbox, and holds it to one core and to its folder's size."""

import contextlib
import marshal
import os
import signal
import socket
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from plyground_sandbox import environment, folders, groups, landlock, syscalls, users
from plyground_sandbox.cores import Core
from plyground_sandbox.limits import FOLDER_ENTRIES, TASKS
from plyground_sandbox.paths import Paths
from plyground_sandbox.policy import Policy, SandboxUnavailable
from plyground_sandbox.supervisor import Supervisor

_ENTRY = Path(__file__).with_name("entry.py")
_WATCH_SECONDS = 0.05
_WATCH_PAUSE_FACTOR = 20  # A large folder is measured less often, so that measuring stays cheap.


class Sandbox:
    """A running command and its descendants, as one process group that none of them can leave."""

    def __init__(
        self,
        policy: Policy,
        command: Sequence[str],
        descriptors: Sequence[int] = (),  # For the command to inherit.
        output: int | None = None,  # A descriptor for the command's standard output and error.
    ) -> None:
        self.violation = ""  # Set if the command was killed for exceeding a limit.
        self._policy = policy
        self._bundle = folders.measure(policy.folder)
        self._is_paused = False
        self._has_run = True  # Whether it has run since its folder was last measured.
        self._lock = threading.Lock()
        self._core = Core()
        self._core.claim()
        for listener in self._enter(command, descriptors, output):
            supervisor = Supervisor(policy, self.process.pid)
            threading.Thread(target=supervisor.serve, args=[listener], daemon=True).start()
        threading.Thread(target=self._watch, daemon=True).start()

    def pause(self) -> None:
        with self._lock:
            self._is_paused = True
            groups.send(self.process.pid, signal.SIGSTOP)
        self._core.release()

    def resume(self) -> None:
        before = self._core.number
        self._core.claim()
        if self._core.number != before:
            for thread in groups.threads(self.process.pid):
                # In a container, root may not move another user's thread.
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.sched_setaffinity(thread, [self._core.number])
        with self._lock:
            self._is_paused, self._has_run = False, True
            groups.send(self.process.pid, signal.SIGCONT)

    def kill(self) -> None:
        groups.send(self.process.pid, signal.SIGKILL)
        self._core.release()

    def _enter(
        self, command: Sequence[str], descriptors: Sequence[int], output: int | None
    ) -> list[int]:
        """Start the process, and return its seccomp listener. With its own user, it has none."""
        user = users.make_user(self._policy) if users.are_used() else None
        rulesets = [] if user else [landlock.make_ruleset(Paths(self._policy).rules())]
        config = {
            "command": list(command),
            "environment": environment.inside(self._policy),
            "folder": self._policy.folder,
            "file_bytes": self._policy.folder_bytes,
            "core": self._core.number,
            "filter": syscalls.compile_filter(is_supervised=not user),
            "seccomp_call": syscalls.number_of("seccomp"),
            "rulesets": rulesets,
            "landlock_call": landlock.RESTRICT_SELF,
            "user": user,
            "tasks": TASKS,
        }
        ours, theirs = socket.socketpair()
        with ours:
            with theirs, contextlib.ExitStack() as stack:
                for ruleset in rulesets:
                    stack.callback(os.close, ruleset)
                self.process = subprocess.Popen(
                    [sys.executable, "-I", "-S", _ENTRY, str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env=environment.inherited(),
                    pass_fds=[theirs.fileno(), *rulesets, *descriptors],
                    process_group=0,
                )
            ours.sendall(marshal.dumps(config))
            has_entered, listeners, _, _ = socket.recv_fds(ours, 16, 1, socket.MSG_CMSG_CLOEXEC)
        if not (has_entered if user else listeners):
            self.process.wait()
            refused = "a new user or seccomp" if user else "Landlock or a seccomp listener"
            raise SandboxUnavailable(f"the kernel refused {refused}")
        return listeners

    def _watch(self) -> None:
        pause = _WATCH_SECONDS
        while self.process.returncode is None and not self.violation:
            time.sleep(pause)
            began = time.thread_time()
            with self._lock:
                has_run, self._has_run = self._has_run, not self._is_paused
                if self._is_paused:  # A signal that was on its way may have continued a process.
                    groups.send(self.process.pid, signal.SIGSTOP)
            if has_run and (violation := self._find_violation()):
                self.violation = violation
                self.kill()
            pause = max(_WATCH_SECONDS, _WATCH_PAUSE_FACTOR * (time.thread_time() - began))

    def _find_violation(self) -> str:
        most = self._policy.folder_bytes
        try:
            entries, size = folders.measure(self._policy.folder)
        except OSError as error:
            return f"It made a folder that the sandbox cannot measure: {error.strerror}."
        if entries - self._bundle.entries > FOLDER_ENTRIES:
            return f"It made over {FOLDER_ENTRIES:,} files, which is the sandbox's limit."
        # A single file stops at the limit with an ordinary error, which says more than a kill.
        if size + self._deleted_bytes() - self._bundle.size > most + most // 8:
            return f"It wrote over {most / 2**20:.0f} MB, which is the sandbox's limit."
        return ""

    def _deleted_bytes(self) -> int:
        """Measure the files that are deleted but still open, and so still take room."""
        sizes = {}
        for pid in groups.members(self.process.pid):
            # The error is raised while a process is exiting.
            with users.inspecting(pid), contextlib.suppress(PermissionError):
                for descriptor in groups.numbers_in(f"/proc/{pid}/fd"):
                    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                        status = Path(f"/proc/{pid}/fd/{descriptor}").stat()
                        if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                            sizes[status.st_ino] = folders.disk_bytes(status)
        return sum(sizes.values())
