"""What `check` found."""

from collections.abc import Sequence
from dataclasses import asdict

from plyground_app.checking.findings import AgentCheck
from plyground_app.checking.rules import RulesCheck
from plyground_cli.output import Format, show, show_csv, show_json, show_table
from plyground_common.wording import brief, count, megabytes

_COLUMNS = ["agent", "game", "ok", "problem", "detail"]
_COLUMNS += ["slowest_move_seconds", "cpu_seconds", "peak_memory_bytes"]


def show_agent_checks(checks: Sequence[AgentCheck], format: Format) -> None:
    if format is Format.JSON:
        show_json(list(map(asdict, checks)))
    elif format is Format.CSV:
        show_csv(_COLUMNS, map(asdict, checks))
    else:
        for check in checks:
            if not check.ok:
                show(f"{check}\n")
        headings = ["Agent", "Game", "Verdict", ">Matches", ">Slowest move", ">CPU", ">Memory"]
        show_table(headings, map(_row, checks))


def _row(check: AgentCheck) -> list[object]:
    used = [
        f"{check.slowest_move_seconds:.3f} s",
        f"{check.cpu_seconds:.2f} s",
        megabytes(check.peak_memory_bytes),
    ]
    start = [check.agent, check.game or "", check.verdict, check.matches]
    return [*start, *(used if check.ok else ["-", "-", "-"])]


def show_rules_check(check: RulesCheck, format: Format) -> None:
    if format is Format.JSON:
        show_json(asdict(check))
    elif format is Format.CSV:
        show_csv(["problem", "detail", "moves"], map(asdict, check.problems))
    else:
        found = count(len(check.problems), "problem") if check.problems else "no problem"
        played = count(check.matches, "random match", "random matches")
        show(f"{brief(check.game)}: {found} in {played} of {count(check.plies, 'move')} in all.")
        for problem in check.problems:
            moves = brief(" ".join(problem.moves), 300)
            show(f"\n{f'After {moves}' if moves else 'At the start'}:\n  {problem.detail}")
