"""What `check` found of each agent."""

import html
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

from plyground_agents.analysis.diagnosis.findings import SearchFinding
from plyground_app.drawing.tree.comparison import comparison_svg
from plyground_app.probing.accounts import search_account, search_summary, search_verdict
from plyground_app.remarking.remarks import Remark, remark_lines
from plyground_common.documents import Document, Table
from plyground_common.wording import megabytes, printable, quoted
from plyground_games.move_lists import join_moves

_LAST_LINES = 10
_SEARCH = "search"  # The problem of an agent that has no other than a fault in its search.
_COLUMNS = ["agent", "game", "ok", "problem", "detail"]
_COLUMNS += ["slowest_move_seconds", "cpu_seconds", "peak_memory_bytes"]
_IN_WORDS = {
    "timeout": "too slow",
    "no_show": "too slow to start",
    "memory": "too much memory",
    "withheld": "imports what is withheld",
    "refused": "cannot be entered",
    "unwatchable": "search cannot be checked",
}


@dataclass(repr=False)
class AgentCheck:
    agent: str
    game: str | None = None
    ok: bool = False
    problem: str | None = None
    detail: str = ""
    matches: int = 0
    search: SearchFinding | None = None  # None unless its search was checked.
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
    remarks: list[Remark] = field(default_factory=list)  # They have no part in the verdict.

    @property
    def verdict(self) -> str:
        if self.search and self.problem in (None, _SEARCH):
            return search_verdict(self.search)
        if self.problem is None:
            return "ok"
        if self.problem == "crash" and not self.has_started:
            return "fails to start"
        return _IN_WORDS.get(self.problem, self.problem.replace("_", " "))

    @property
    def can_run(self) -> bool:
        """Whether the agent was entered, and its code starts and does not crash."""
        return self.game is not None and self.has_started and self.problem != "crash"

    @property
    def picture(self) -> str:
        """The agent's tree beside the right one, as SVG. Empty if there are none."""
        return comparison_svg(self.search.fault) if self.search and self.search.fault else ""

    def add_problem(self, problem: str, detail: str) -> None:
        """Only the first problem is kept."""
        if self.ok:
            self.ok, self.problem, self.detail = False, problem, detail

    def add_search(self, finding: SearchFinding) -> None:
        self.search = finding
        if finding.fault:
            last_line = finding.fault.traceback.splitlines()[-1:]
            self.add_problem(_SEARCH, " ".join([search_summary(finding), *last_line]))
        elif self.ok and not finding.was_watched:
            self.detail = search_summary(finding)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        remarks = map(printable, remark_lines(self.remarks))
        return "\n".join([self.account(with_trees=True), *remarks])

    def _repr_html_(self) -> str | None:
        if not self.picture:
            return None
        return f"<pre>{html.escape(self.account(with_trees=False))}</pre>\n{self.picture}"

    def account(self, *, with_trees: bool) -> str:
        """The verdict, and for a problem all that its author needs to find it."""
        lines = [] if self.problem in (None, _SEARCH) else self._lines_of_problem()
        if self.search:
            lines.append(search_account(self.search, str(self.game), with_trees))
        indented = [textwrap.indent(line, "  ") for line in lines]
        return printable("\n".join([f"{self.agent}: {self.verdict}", *indented]))

    def _lines_of_problem(self) -> list[str]:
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
        return lines


def checks_document(checks: Sequence[AgentCheck]) -> Document:
    told = [check for check in checks if check.search or not check.ok]
    yield from (f"{check.account(with_trees=True)}\n" for check in told)
    headings = ["Agent", "Game", "Verdict"]
    rows: list[list[object]] = [[check.agent, check.game or "", check.verdict] for check in checks]
    has_searches = any(check.search for check in checks)
    if any(check.matches for check in checks) or not has_searches:
        headings += [">Matches", ">Slowest move", ">CPU", ">Memory"]
        rows = [row + _match_cells(check) for row, check in zip(rows, checks, strict=True)]
    yield Table(headings, rows)
    yield from remark_lines([remark for check in checks for remark in check.remarks])


def check_records(checks: Sequence[AgentCheck]) -> list[dict[str, object]]:
    """Return a flat record of each check, for CSV."""
    records = [{column: getattr(check, column) for column in _COLUMNS} for check in checks]
    if any(check.search for check in checks):
        for record, check in zip(records, checks, strict=True):
            fault = check.search and check.search.fault
            record["search_verdict"] = check.search and search_verdict(check.search)
            record["search_cause"] = fault and fault.cause
    return records


def _match_cells(check: AgentCheck) -> list[object]:
    if check.problem not in (None, _SEARCH) or not check.matches:
        return [check.matches, "-", "-", "-"]
    return [
        check.matches,
        f"{check.slowest_move_seconds:.3f} s",
        f"{check.cpu_seconds:.2f} s",
        megabytes(check.peak_memory_bytes),
    ]
