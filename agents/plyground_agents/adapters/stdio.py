"""Lets a program play by reading and writing lines. The protocol is in docs/protocol.md."""

import contextlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from plyground_agents.adapters.child_program import ChildProgram
from plyground_agents.agent import Agent, Ending, MatchInfo, Report, Resign, Turn
from plyground_agents.asking import START_TIMEOUT, move_timeout
from plyground_agents.failures import ProgramError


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


class _Program(ChildProgram):
    _awaited: Sequence[str] = ()

    def ask(
        self, lines: Sequence[str], keywords: Sequence[str], seconds: float | None
    ) -> list[str]:
        """Send lines, and return the words of the next reply that begins with a keyword."""
        self._awaited = keywords
        return self.exchange(lines, keywords[0], seconds).split()

    def read_line(self, line: str) -> None:
        """Queue the awaited answer, and log every other line, including a second answer."""
        words = line.split()
        if words and words[0] in self._awaited:
            self._awaited = ()
            self.answers.put(line)
        else:
            sys.stderr.write(line)
