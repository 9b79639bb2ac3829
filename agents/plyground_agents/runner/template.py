"""Controls a template process from its runner. Nothing that the template reports is trusted."""

import contextlib
import os
import queue
import re
import signal
import socket
import stat
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from plyground_agents.runner import channel, worker
from plyground_agents.runner.channel import Channel
from plyground_sandbox import folders, groups, users
from plyground_sandbox.policy import Policy, SandboxUnavailable

if TYPE_CHECKING:
    from plyground_sandbox.sandbox import Sandbox

EXIT_SECONDS = 2.0
_GONE = b"gone"  # Queued in place of a report when the template process has exited.
_OWN_DESCRIPTORS = 4  # The three standard ones, and the control socket.


class Template:
    """The runner's handle on a template process. It restores `folder` after each match."""

    def __init__(
        self,
        words: Sequence[str],
        game: str,
        folder: Path,
        policy: Policy | None,
        output: int | None = None,
        on_death: Callable[[int], None] = lambda status: None,  # For an unexpected exit.
    ) -> None:
        self.is_closed = False
        self._folder = folder
        self._on_death = on_death
        self._reports: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._match: Channel | None = None
        self._is_ending = False
        self._has_died = threading.Event()
        self._status = 0

        self._control, child_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        control = child_end.detach()
        self._sandbox: Sandbox | None = None
        if policy:
            self._sandbox = _start_in_sandbox(control, [game, *words], policy, output)
            self._pid = self._sandbox.process.pid
        else:
            self._pid = self._start_as_fork(control, [game, *words])
        os.close(control)

    def wait_until_loaded(self, *, may_repeat_draws: bool = False) -> None:
        """`may_repeat_draws` allows forks that all draw the same numbers from a generator."""
        if self._control.recv(channel.LONGEST_REPORT) != channel.STARTED and self._sandbox:
            raise SandboxUnavailable("Plyground's own code cannot be loaded in the sandbox")
        for task in (self._read_reports, self._await_exit):
            threading.Thread(target=task, daemon=True).start()
        report = self._reports.get()
        self.pause()
        self._files = self._list_files()
        is_repeating = may_repeat_draws and report == channel.LOADED_CANNOT_FORK
        self._can_fork = (report == channel.LOADED or is_repeating) and self._is_safe_to_fork()

    def begin_match(self) -> Channel:
        runner_end, child_end = socket.socketpair()
        self._match, self._is_ending = Channel(runner_end), False
        command = channel.FORK if self._can_fork else channel.PLAY
        with child_end, contextlib.suppress(OSError):  # If it has died, the channel will say so.
            socket.send_fds(self._control, [command], [child_end.fileno()])
        return self._match

    def expect_exit(self) -> None:
        self._is_ending = True

    def end_match(self) -> bool:
        """End the match's process. Return whether the template can serve another match."""
        assert self._match
        self.expect_exit()
        self.resume()
        self._match.interrupt()
        has_exited = self._next_report().startswith(channel.EXITED)
        self.pause()
        self._match.close()
        return has_exited and self._can_fork and self._is_alone() and self._restore_files()

    def explain_missing_answer(self) -> str:
        """Say why the match's process gave no answer."""
        if not self._has_died.wait(0 if self._is_ending else EXIT_SECONDS):
            return "The agent's process stopped answering."
        return self._violation or f"The agent's process ended with status {self._status}."

    def pause(self) -> None:
        if self._sandbox:
            self._sandbox.pause()

    def resume(self) -> None:
        if self._sandbox:
            self._sandbox.resume()

    def close(self) -> None:
        """Kill the template. Unless it is sandboxed, it may first run its exit handlers."""
        if self.is_closed:
            return
        self.is_closed = True
        self.expect_exit()
        self._control.shutdown(socket.SHUT_RDWR)
        if self._match:
            self._match.interrupt()
        if self._sandbox:
            self._sandbox.kill()
        self._has_died.wait(EXIT_SECONDS)
        groups.send(self._pid, signal.SIGKILL)
        self._control.close()

    def _start_as_fork(self, control: int, words: Sequence[str]) -> int:
        """Fork, to save importing the SDK again. Only trusted code may see our token."""
        if pid := os.fork():
            return pid
        self._control.close()
        os.setpgid(0, 0)
        worker.main(str(control), *words)
        sys.exit()

    @property
    def _violation(self) -> str:
        return self._sandbox.violation if self._sandbox else ""

    def _next_report(self) -> bytes:
        try:
            return self._reports.get(timeout=EXIT_SECONDS)
        except queue.Empty:
            return b""

    def _read_reports(self) -> None:
        with contextlib.suppress(OSError):
            while report := self._control.recv(channel.LONGEST_REPORT):
                exited = re.fullmatch(channel.EXITED + rb" (-?\d{1,3})", report)
                if exited and not self._is_ending:
                    self._note_death(int(exited[1]))
                else:
                    self._reports.put(report)

    def _await_exit(self) -> None:
        if self._sandbox:
            status = self._sandbox.process.wait()
        else:
            status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        self._note_death(status)
        self._reports.put(_GONE)

    def _note_death(self, status: int) -> None:
        if self._has_died.is_set():
            return
        groups.send(self._pid, signal.SIGKILL)
        if not self._is_ending and not self._violation:
            self._on_death(status)
        self._status = status
        self._has_died.set()
        if self._match:
            self._match.interrupt()

    def _is_alone(self) -> bool:
        return groups.threads(self._pid) == [self._pid]

    def _is_safe_to_fork(self) -> bool:
        """A fork would lose threads, and would share children, open files and shared memory."""
        process = Path("/proc", str(self._pid))
        try:
            with users.inspecting(self._pid):
                has_files = len(os.listdir(process / "fd")) > _OWN_DESCRIPTORS  # noqa: PTH208
                shares_memory = re.search(rb"(?m)^\S+ .w.s ", (process / "maps").read_bytes())
        except OSError:
            return False
        return self._files is not None and self._is_alone() and not (has_files or shares_memory)

    def _list_files(self) -> dict[str, tuple[int, ...]] | None:
        """Map each path to values that change when it is written. None if listing fails."""
        try:
            return {path: _signature(status) for path, status in folders.walk(self._folder)}
        except OSError:
            return None

    def _restore_files(self) -> bool:
        """Remove the files that a match made. Return False if it changed an existing one."""
        before, now = self._files or {}, self._list_files()
        if now is None or any(now.get(path) != signature for path, signature in before.items()):
            return False
        for path in now.keys() - before.keys():
            folders.remove(path)
        return self._folder.is_dir()


def _start_in_sandbox(
    control: int, words: Sequence[str], policy: Policy, output: int | None
) -> "Sandbox":
    """Start the template in a new interpreter, which holds none of the runner's secrets.

    It runs this module, so that the same standard modules are loaded as in a fork, and an agent's
    own `queue.py` behaves the same in both.
    """
    from plyground_sandbox.sandbox import Sandbox

    # -P keeps the working folder off the import path, where a `random.py` would break us.
    command = [sys.executable, "-P", "-m", __name__, str(control), *words]
    return Sandbox(policy, command, [control], output)


def _signature(status: os.stat_result) -> tuple[int, ...]:
    if stat.S_ISDIR(status.st_mode):
        return status.st_ino, status.st_mode
    return status.st_ino, status.st_size, status.st_ctime_ns


if __name__ == "__main__":
    worker.main(*sys.argv[1:])
