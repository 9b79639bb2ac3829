"""Marks a generated class, of which a tenth is broken, from a zip as Canvas exports it."""

import contextlib
import csv
import io
import time
import zipfile
from pathlib import Path

import psutil

from benchmarks.commands import scratch, select, start
from benchmarks.figures import Figure

STUDENTS = 200
REFERENCES = ("random", "greedy", "alphabeta:depth=2")
LIMITS = ("--move-time", "1s", "--startup-time", "2s", "--memory", "150MB")

_AGENT = """import os, time
from plyground_agents import Agent
{before}
class Mine(Agent):  # Student {number}.
    def choose(self, turn):
        {fault}
        wins = [move for move in turn.moves if not turn.position.play(move).moves()]
        return turn.rng.choice(wins or turn.moves)
"""
# What is wrong, and what the sheet must then say: a column with every match in it, or a status.
_FAULTS = [
    ({"before": "def ("}, "forfeits_crash"),
    ({"before": "import no_such_module"}, "forfeits_crash"),
    ({"before": "from plyground_agents import search"}, "forfeits_crash"),
    ({"before": "time.sleep(99)"}, "forfeits_no_show"),
    ({"fault": "os._exit(1)"}, "forfeits_crash"),
    ({"fault": "print('x' * 10**6); return 0"}, "forfeits_illegal_move"),
    ({"fault": "while True: pass"}, "forfeits_timeout"),
    ({"fault": "hoard = [b'x' * 10**7 for _ in range(999)]"}, "forfeits_memory"),
    ({"file": "agent.zip"}, "not entered"),
    ({"file": "agent.pdf"}, "not entered"),
]


def measure() -> list[Figure]:
    with scratch() as folder:
        expected = _export(folder / "submissions.zip")
        words = ["run", "-g", "connect4", "--submissions", "submissions.zip", "--unaided", *LIMITS]
        words += ["--reference", *REFERENCES, "--rounds", "5", "--output", "marks.csv"]
        seconds, megabytes = _watch(folder, words)
        with (folder / "marks.csv").open(encoding="utf-8-sig") as file:
            right = sum(_is_right(row, expected[row["id"]]) for row in csv.DictReader(file))
        ((matches,),) = select(folder, "SELECT count(*) FROM matches")
        again, _ = _watch(folder, words)
    work = f"{STUDENTS} submissions, {matches:,} matches"
    return [
        Figure(work, f"{seconds:.0f} s; {again:.0f} s again, with nothing new"),
        Figure("Rows that say what they should", str(right), "all", right == STUDENTS),
        Figure("All its processes", f"{megabytes:.0f} MB", "under 1 GB", megabytes < 1000),
    ]


def quick_agent(number: int, before: str = "", fault: str = "") -> str:
    """A student's file. `before` is a statement at its top, and `fault` one in each turn."""
    return _AGENT.format(number=number, before=before, fault=fault)


def _export(path: Path) -> dict[str, str]:
    expected = {}
    with zipfile.ZipFile(path, "w") as export:
        for number in range(STUDENTS):
            how, sign = _FAULTS[number // 10 % len(_FAULTS)] if number % 10 == 0 else ({}, "")
            code = quick_agent(number, how.get("before", ""), how.get("fault", ""))
            name, content = how.get("file", "agent-1.py"), code.encode()
            if number % 10 == 5:
                with zipfile.ZipFile(packed := io.BytesIO(), "w") as inner:
                    inner.writestr("homework/player.py", code)
                name, content = "homework.zip", packed.getvalue()
            export.writestr(f"student{number}_{1000 + number}_{7000 + number}_{name}", content)
            expected[str(1000 + number)] = sign
    return expected


def _is_right(row: dict[str, str], sign: str) -> bool:
    if sign.startswith("forfeits"):
        return row[sign] == str(10 * len(REFERENCES))
    forfeits = sum(int(times) for column, times in row.items() if column.startswith("forfeits"))
    return (row["status"], forfeits) == (sign or "marked", 0)


def _watch(folder: Path, words: list[str]) -> tuple[float, float]:
    """Its seconds, and the most that its processes' resident sizes ever add up to."""
    began, peak, command = time.perf_counter(), 0, start(folder, *words)
    while command.poll() is None:
        sizes = 0
        for process in [command, *command.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                sizes += process.memory_info().rss
        peak = max(peak, sizes)
        time.sleep(0.1)
    if command.returncode:
        raise RuntimeError((folder / "log").read_text())
    return time.perf_counter() - began, peak / 2**20
