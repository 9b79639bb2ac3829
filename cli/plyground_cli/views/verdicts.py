"""What `check` found."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

from plyground_cli.checking.agents import Verdict
from plyground_cli.output import Format, show, show_csv, show_json, show_table
from plyground_cli.views.replay import positions, quoted
from plyground_games.wording import megabytes

_COLUMNS = [
    "agent",
    "game",
    "ok",
    "problem",
    "detail",
    "slowest_move_seconds",
    "cpu_seconds",
    "peak_memory_bytes",
]
_IN_WORDS = {
    "": "ok",
    "timeout": "too slow",
    "no_show": "too slow to start",
    "memory": "too much memory",
    "withheld": "imports what is withheld",
    "refused": "cannot be entered",
}
_LAST_LINES = 10


def show_verdicts(verdicts: Sequence[Verdict], format: Format) -> None:
    if format is Format.JSON:
        show_json(list(map(_record, verdicts)))
    elif format is Format.CSV:
        show_csv(_COLUMNS, map(_record, verdicts))
    else:
        for verdict in verdicts:
            if verdict.problem:
                show(f"{_account(verdict)}\n")
        headings = ["Agent", "Game", "Verdict", ">Matches", ">Slowest move", ">CPU", ">Memory"]
        show_table(headings, map(_row, verdicts))


def _in_words(verdict: Verdict) -> str:
    if verdict.problem == "crash" and verdict.seat_record.cpu_seconds is None:
        return "fails to start"
    return _IN_WORDS.get(verdict.problem, verdict.problem.replace("_", " "))


def _row(verdict: Verdict) -> list[object]:
    used = [
        f"{verdict.slowest_move:.3f} s",
        f"{verdict.cpu_seconds:.2f} s",
        megabytes(verdict.peak_memory),
    ]
    start = [verdict.agent, verdict.game, _in_words(verdict), verdict.matches]
    return [*start, *(["-"] * 3 if verdict.problem else used)]


def _account(verdict: Verdict) -> str:
    lines = [re.sub(r"^The (\w+) seat", r"In the \1 seat, it", verdict.detail)]
    if (match := verdict.match) and (match.moves or verdict.problem in ("illegal_move", "timeout")):
        moves = " ".join(move.text for move in match.moves)
        lines += [f"The position, after the moves {moves}:" if moves else "At the start:"]
        lines += [textwrap.indent(positions(match)[-1], "  ")]
    if output := verdict.seat_record.output:
        lines += [quoted("It last printed:", "\n".join(output.splitlines()[-_LAST_LINES:]))]
    if traceback := verdict.seat_record.traceback:
        lines += [quoted("It failed:", traceback)]
    return f"{verdict.agent}: {_in_words(verdict)}\n" + textwrap.indent("\n".join(lines), "  ")


def _record(verdict: Verdict) -> dict[str, Any]:
    match = verdict.match
    return {
        "agent": verdict.agent,
        "game": verdict.game or None,
        "ok": not verdict.problem,
        "problem": verdict.problem or None,
        "detail": verdict.detail,
        "matches": verdict.matches,
        "slowest_move_seconds": round(verdict.slowest_move, 4),
        "cpu_seconds": verdict.cpu_seconds,
        "peak_memory_bytes": verdict.peak_memory,
        "moves": [move.text for move in match.moves] if match else None,
        "position": positions(match)[-1] if match else None,
        "output": verdict.seat_record.output,
        "traceback": verdict.seat_record.traceback,
    }
