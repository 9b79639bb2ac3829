"""Lets a program play by reading and writing lines. The protocol is in docs/protocol.md."""

import atexit
import contextlib
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from errno import ENOEXEC
from pathlib import Path

from plyground_agents.agent import Agent, Ending, MatchInfo, Report, Resign, Turn
from plyground_agents.asking import START_TIMEOUT, move_timeout
from plyground_agents.failures import ProgramError

_LONGEST_LINE = 65_536
_EXIT_SECONDS = 0.5


@dataclass
class LineAgent(Agent):
    command: Sequence[str]
    knows_seats: bool  # Whether the program gave max_seats, and so expects seats and places.
    idle: list["_Program"]

    def start(self, match: MatchInfo) -> None:
        lines = [f"seats {len(match.agents)}"] if self.knows_seats else []
        lines.append(f"match {match.game_spec} {match.seat.word} {match.seed}")
        if self.idle:
            self._program = self.idle.pop()
            with contextlib.suppress(ProgramError):  # A program may exit after a match.
                self._program.ask(lines, ["ready"], START_TIMEOUT)
                return
        self._program = _Program(self.command)
        self._program.ask(lines, ["ready"], START_TIMEOUT)

    def choose(self, turn: Turn) -> str:
        is_listed = bool(turn.move_texts)  # If not, a move may have spaces.
        history = (" " if is_listed else "; ").join(turn.history)
        lines = [f"history {history}".rstrip()]
        lines += [f"view {line}" for line in turn.view.splitlines()]
        lines += [f"state {turn.state}"] if turn.state else []
        if turn.match_time_left is not None:
            left, increment = _milliseconds(turn.match_time_left), _milliseconds(turn.increment)
            lines.append(f"match-time {left} {increment}")
        lines += [f"time {_milliseconds(turn.time_left)}", " ".join(["choose", *turn.move_texts])]
        keyword, *words = self._program.ask(lines, ["move", "resign"], move_timeout(turn))
        if keyword == "resign":
            raise Resign
        if not is_listed:
            return " ".join(words)
        move, *report_words = words or [""]
        turn.report = _report(report_words) if report_words else None
        return move

    def end(self, ending: Ending) -> None:
        line = f"end {ending.result}"
        if self.knows_seats and ending.result != "void":
            line += f" place {ending.place} utility {ending.utility:.15g}"
        self._program.tell([line])
        self.idle.append(self._program)


def _report(words: list[str]) -> Report:
    values = dict(zip(words[::2], words[1::2], strict=False))
    try:
        value = float(values["value"]) if "value" in values else None
        return Report(value, int(values.get("depth", 0)), int(values.get("nodes", 0)))
    except ValueError as error:
        raise ProgramError(f"After a move come `value X depth N nodes N`: {error}.") from None


def _milliseconds(seconds: float) -> int:
    return max(0, int(1000 * seconds))


class _Program:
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
        self._awaited: Sequence[str] = ()
        self._answers: queue.SimpleQueue[list[str] | None] = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def tell(self, lines: Sequence[str]) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # If it has ended, `ask` will say so.
            self._process.stdin.write("".join(f"{line}\n" for line in lines).encode())
            self._process.stdin.flush()

    def ask(
        self, lines: Sequence[str], keywords: Sequence[str], seconds: float | None
    ) -> list[str]:
        """Send lines, and return the words of the next reply that begins with a keyword."""
        self._awaited = keywords
        self.tell(lines)
        try:
            words = self._answers.get(timeout=seconds)
        except queue.Empty:
            self._process.kill()
            words = None
        if words is None:
            self._answers.put(None)
            status = self._process.wait()
            atexit.unregister(self._process.kill)
            raise ProgramError(f"The program ended with status {status}, before `{keywords[0]}`.")
        return words

    def close(self) -> None:
        """Close the program's input, and give it a moment to exit."""
        assert self._process.stdin
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._listener.join(_EXIT_SECONDS)  # Its last lines belong in the log.
            self._process.wait(_EXIT_SECONDS)

    def _listen(self) -> None:
        """Queue the awaited answer, and log every other line, including a second answer."""
        assert self._process.stdout
        while line := self._process.stdout.readline(_LONGEST_LINE).decode("utf-8-sig", "replace"):
            words = line.split()
            if words and words[0] in self._awaited:
                self._awaited = ()
                self._answers.put(words)
            else:
                sys.stderr.write(line)
        self._answers.put(None)
