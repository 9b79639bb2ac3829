"""Whole commands that users wait for, beside the same commands of release 0.1.0.

That release draws some openings and seeds differently. So only the short run has the same moves in
both, the demo has the same order of agents, and marking the same number of finished matches.
"""

import csv
import json
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.commands import PLYGROUND, finish, scratch, select
from benchmarks.figures import Figure
from benchmarks.marking import quick_agent
from benchmarks.release import released_command

STUDENTS = 60
_EXAMPLE = Path(__file__).parents[1] / "examples/mine.py"
_RUN = "run -g connect4 -a mine.py random --rounds 1 --seed 1"
_MARK = "run -g connect4 --submissions class --reference random greedy --rounds 5 --seed 1"

Command = Sequence[str]


class Timed(NamedTuple):
    seconds: float
    result: object  # What both releases must agree on.


def measure() -> Iterator[Figure]:
    yield _compare("`run` of two matches with a Python file", _run, times=2, runs=9)
    yield _compare("`leaderboard`", _leaderboard, times=2.5, runs=9)
    yield _compare("`demo`", _demo, times=2, runs=2)
    yield _compare(f"Marking {STUDENTS} submissions against two references", _mark, times=2, runs=2)


def _compare(work: str, job: Callable[[Path, Command], Timed], times: float, runs: int) -> Figure:
    """Compare each release's quickest run. They take turns, and each run has a new folder."""
    timings: dict[Command, list[Timed]] = {PLYGROUND: [], released_command(): []}
    for _ in range(runs):
        for command, timed in timings.items():
            with scratch() as folder:
                timed.append(job(folder, command))
    ours, theirs = (min(run.seconds for run in timed) for timed in timings.values())
    first, *others = (run.result for timed in timings.values() for run in timed)
    is_same = all(result == first for result in others)
    return Figure(
        f"{work}, beside 0.1.0",
        f"{ours:.2f} s against {theirs:.2f} s: {theirs / ours:.2f} times as fast, "
        f"with {'the same' if is_same else 'OTHER'} results",
        f"at least {times:g} times, with the same results",
        theirs >= times * ours and is_same,
    )


def _run(folder: Path, command: Command) -> Timed:
    shutil.copy(_EXAMPLE, folder)
    seconds = _time(folder, command, _RUN)
    return Timed(seconds, _moves(folder))


def _leaderboard(folder: Path, command: Command) -> Timed:
    _run(folder, command)
    seconds = _time(folder, command, "leaderboard")
    return Timed(seconds, _standings(folder, command))


def _demo(folder: Path, command: Command) -> Timed:
    seconds = _time(folder, command, "demo")
    return Timed(seconds, [agent for agent, *_ in _standings(folder, command)])


def _mark(folder: Path, command: Command) -> Timed:
    (folder / "class").mkdir()
    for number in range(STUDENTS):
        (folder / f"class/student{number}.py").write_text(quick_agent(number))
    seconds = _time(folder, command, f"{_MARK} --output marks.csv")
    with (folder / "marks.csv").open(encoding="utf-8-sig") as file:
        statuses = [row["status"] for row in csv.DictReader(file)]
    finished = select(folder, "SELECT count(*) FROM matches WHERE reason = 'rules'")
    return Timed(seconds, (statuses, finished))


def _time(folder: Path, command: Command, words: str) -> float:
    began = time.perf_counter()
    finish(folder, *command, *words.split())
    return time.perf_counter() - began


def _standings(folder: Path, command: Command) -> list[Any]:
    board = json.loads(finish(folder, *command, "leaderboard", "--format", "json"))
    figures = ("agent", "elo", "wins", "draws", "losses")
    return [[row[name] for name in figures] for row in board["standings"]]


def _moves(folder: Path) -> list[list[str]]:
    """Every match's moves. They are sorted, since matches end in any order."""
    stored = select(folder, "SELECT moves FROM matches")
    return sorted([move[0] for move in json.loads(moves)] for (moves,) in stored)
