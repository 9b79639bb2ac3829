"""Runs a program that reads commands and writes answers as lines of text."""

import atexit
import contextlib
import os
import queue
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from errno import ENOEXEC
from pathlib import Path

from plyground_agents.failures import ProgramError

_LONGEST_LINE = 65_536
_EXIT_SECONDS = 0.5


class ChildProgram(ABC):
    def __init__(self, command: Sequence[str]) -> None:
        environment = {k: v for k, v in os.environ.items() if k != "PLYGROUND_TOKEN"}
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)
        except OSError as error:
            hint = " A script needs a first line like #!/bin/sh." if error.errno == ENOEXEC else ""
            name = Path(command[0]).name
            raise ProgramError(f"Cannot run {name}: {error.strerror}.{hint}") from None
        atexit.register(self._process.kill)
        self.answers: queue.SimpleQueue[str | None] = queue.SimpleQueue()  # None once it has ended.
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @abstractmethod
    def read_line(self, line: str) -> None:
        """Take a line of output, in a thread of its own, and put any answer in `answers`."""

    def tell(self, lines: Sequence[str]) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):  # If it has ended, `exchange` will say so.
            self._process.stdin.write("".join(f"{line}\n" for line in lines).encode())
            self._process.stdin.flush()

    def exchange(self, lines: Sequence[str], awaited: str, seconds: float | None) -> str:
        """Send lines, and return the next answer. A program that is too slow is killed."""
        self.tell(lines)
        try:
            answer = self.answers.get(timeout=seconds)
        except queue.Empty:
            self._process.kill()
            answer = None
        if answer is None:
            self.answers.put(None)
            status = self._process.wait()
            atexit.unregister(self._process.kill)
            raise ProgramError(f"The program ended with status {status}, before `{awaited}`.")
        return answer

    def close(self) -> None:
        """Close the program's input, and give it a moment to exit."""
        assert self._process.stdin
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._listener.join(_EXIT_SECONDS)  # Its last lines belong in the log.
            self._process.wait(_EXIT_SECONDS)

    def _listen(self) -> None:
        assert self._process.stdout
        while line := self._process.stdout.readline(_LONGEST_LINE).decode("utf-8-sig", "replace"):
            self.read_line(line)
        self.answers.put(None)
