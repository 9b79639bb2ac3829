"""What a benchmark reports."""

import sys
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Figure(NamedTuple):
    work: str
    measured: str
    target: str = ""
    is_met: bool = True

    def __str__(self) -> str:
        verdict = f"\n    {self.target}: {'met' if self.is_met else 'MISSED'}"
        return f"{self.work}\n    {self.measured}{verdict if self.target else ''}"


def print_and_exit(figures: Iterable[Figure]) -> None:
    """Print each figure as it comes. The exit status is 1 if any missed its target."""
    missed = 0
    for figure in figures:
        print(figure, flush=True)
        missed += not figure.is_met
    sys.exit(bool(missed))


def best_seconds(*jobs: Callable[[], object], runs: int = 3) -> list[float]:
    """Each job's quickest run. They take turns, so that a busy spell slows them alike."""

    def seconds(job: Callable[[], object]) -> float:
        began = time.perf_counter()
        job()
        return time.perf_counter() - began

    return [min(times) for times in zip(*([*map(seconds, jobs)] for _ in range(runs)), strict=True)]
