"""A template process, as its runner sees it. Nothing that it reports is trusted."""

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
from plyground_sandbox import folders, groups
from plyground_sandbox.policy import Policy, SandboxUnavailable

if TYPE_CHECKING:
    from plyground_sandbox.sandbox import Sandbox

EXIT_SECONDS = 2.0
_GONE = b"gone"  # Stands for a report, once the template process has ended.
_OWN_DESCRIPTORS = 4  # The three standard ones, and the control socket.


class Template:
    """Plays one match at a time, in `folder`, which is put back as it was after each."""

    def __init__(
        self,
        words: Sequence[str],
        game: str,
        folder: Path,
        policy: Policy | None,
        output: int | None = None,
        on_death: Callable[[int], None] = lambda status: None,  # Unless it was told to end.
    ) -> None:
        self.is_closed = False
        self._folder = folder
        self._on_death = on_death
        self._reports: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._match: Channel | None = None
        self._is_ending = False
        self._has_died = threading.Event()
        self._status = 0

        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        control = theirs.detach()
        self._sandbox: Sandbox | None = None
        if policy:
            self._sandbox = _start_in_sandbox(control, [game, *words], policy, output)
            self._pid = self._sandbox.process.pid
        else:
            self._pid = self._start_as_fork(control, [game, *words])
        os.close(control)

    def wait_until_loaded(self) -> None:
        if self._control.recv(channel.LONGEST_REPORT) != channel.STARTED and self._sandbox:
            raise SandboxUnavailable("Plyground's own code cannot be loaded inside it")
        for task in (self._read_reports, self._await_exit):
            threading.Thread(target=task, daemon=True).start()
        report = self._reports.get()
        self.pause()
        self._files = self._list_files()
        self._can_fork = report == channel.LOADED and self._is_safe_to_fork()

    def begin_match(self) -> Channel:
        ours, theirs = socket.socketpair()
        self._match, self._is_ending = Channel(ours), False
        command = channel.FORK if self._can_fork else channel.PLAY
        with theirs, contextlib.suppress(OSError):  # If it has died, the channel will say so.
            socket.send_fds(self._control, [command], [theirs.fileno()])
        return self._match

    def expect_exit(self) -> None:
        self._is_ending = True

    def end_match(self) -> bool:
        """Ends the match's process. Returns whether the template is fit for another match."""
        assert self._match
        self.expect_exit()
        self.resume()
        self._match.interrupt()
        has_exited = self._next_report().startswith(channel.EXITED)
        self.pause()
        self._match.close()
        return has_exited and self._can_fork and self._is_alone() and self._restore_files()

    def cause_of_silence(self) -> str:
        """Says why the match's process gave no answer."""
        if not self._has_died.wait(0 if self._is_ending else EXIT_SECONDS):
            return "Its process stopped answering."
        return self._breach or f"Its process ended with status {self._status}."

    def pause(self) -> None:
        if self._sandbox:
            self._sandbox.pause()

    def resume(self) -> None:
        if self._sandbox:
            self._sandbox.resume()

    def close(self) -> None:
        """Lets the template run its exit handlers, unless it is sandboxed. Kills what is left."""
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
        """A fork spares a second import of the SDK. Our memory is no secret from trusted code."""
        if pid := os.fork():
            return pid
        self._control.close()
        os.setpgid(0, 0)
        worker.main(str(control), *words)
        sys.exit()

    @property
    def _breach(self) -> str:
        return self._sandbox.breach if self._sandbox else ""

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
        if not self._is_ending and not self._breach:
            self._on_death(status)
        self._status = status
        self._has_died.set()
        if self._match:
            self._match.interrupt()

    def _is_alone(self) -> bool:
        return groups.threads(self._pid) == [self._pid]

    def _is_safe_to_fork(self) -> bool:
        """A fork would lose threads, and share children, open files and shared memory."""
        process = Path("/proc", str(self._pid))
        try:
            has_files = len(os.listdir(process / "fd")) > _OWN_DESCRIPTORS  # noqa: PTH208
            shares_memory = re.search(rb"(?m)^\S+ .w.s ", (process / "maps").read_bytes())
        except OSError:
            return False
        return self._files is not None and self._is_alone() and not (has_files or shares_memory)

    def _list_files(self) -> dict[str, tuple[int, ...]] | None:
        """Each path, with what changes if it is written to. None if a part cannot be listed."""
        try:
            return {path: _signature(status) for path, status in folders.walk(self._folder)}
        except OSError:
            return None

    def _restore_files(self) -> bool:
        """Removes what a match made. Returns False if it changed a file that was there."""
        before, now = self._files or {}, self._list_files()
        if now is None or any(now.get(path) != signature for path, signature in before.items()):
            return False
        for path in now.keys() - before.keys():
            folders.remove(path)
        return self._folder.is_dir()


def _start_in_sandbox(
    control: int, words: Sequence[str], policy: Policy, output: int | None
) -> "Sandbox":
    """Starts a new interpreter, whose memory holds nothing of ours.

    It imports this module too. So an agent's own `queue.py` fares there as it does in a fork.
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
