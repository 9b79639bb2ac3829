"""What `check` found of each agent."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from plyground_common.documents import Document, Table
from plyground_common.wording import megabytes, printable, quoted
from plyground_games.move_lists import join_moves

_LAST_LINES = 10
_IN_WORDS = {
    "timeout": "too slow",
    "no_show": "too slow to start",
    "memory": "too much memory",
    "withheld": "imports what is withheld",
    "refused": "cannot be entered",
}


@dataclass(repr=False)
class AgentCheck:
    agent: str
    game: str | None = None
    ok: bool = False
    problem: str | None = None
    detail: str = ""
    matches: int = 0
    # Each of these three is the most in any one match.
    slowest_move_seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_memory_bytes: int = 0
    # The rest are of the match that went wrong.
    has_started: bool = True
    moves: list[str] | None = None
    position: str | None = None
    output: str = ""
    traceback: str = ""

    @property
    def verdict(self) -> str:
        if self.problem is None:
            return "ok"
        if self.problem == "crash" and not self.has_started:
            return "fails to start"
        return _IN_WORDS.get(self.problem, self.problem.replace("_", " "))

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        """The verdict, and for a problem all that its author needs to find it."""
        if self.ok:
            return f"{self.agent}: ok"
        lines = [re.sub(r"^The (\w+) seat", r"In the \1 seat, it", self.detail)]
        has_played = self.moves or self.problem in ("illegal_move", "timeout")
        if self.position is not None and has_played:
            moves = join_moves(self.moves or [])
            lines.append(f"The position, after the moves {moves}:" if moves else "At the start:")
            lines.append(textwrap.indent(self.position, "  "))
        if self.output:
            last_lines = "\n".join(self.output.splitlines()[-_LAST_LINES:])
            lines.append(quoted("It last printed:", last_lines))
        if self.traceback:
            lines.append(quoted("It failed:", self.traceback))
        account = textwrap.indent("\n".join(lines), "  ")
        return printable(f"{self.agent}: {self.verdict}\n{account}")


def checks_document(checks: Sequence[AgentCheck]) -> Document:
    yield from (f"{check}\n" for check in checks if not check.ok)
    headings = ["Agent", "Game", "Verdict", ">Matches", ">Slowest move", ">CPU", ">Memory"]
    yield Table(headings, list(map(_row, checks)))


def _row(check: AgentCheck) -> list[object]:
    used = [
        f"{check.slowest_move_seconds:.3f} s",
        f"{check.cpu_seconds:.2f} s",
        megabytes(check.peak_memory_bytes),
    ]
    start = [check.agent, check.game or "", check.verdict, check.matches]
    return [*start, *(used if check.ok else ["-", "-", "-"])]
