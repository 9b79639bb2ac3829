"""What `check --search` finds in searches as students write them, and how long it takes.

`python -m benchmarks.diagnosis pig` checks them in one game alone.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tests.support.student_searches import BUGS, CORRECT, Entry
from tests.support.student_searches.entry import ALL

from benchmarks.commands import PLYGROUND, scratch
from benchmarks.figures import Figure, print_and_exit

MOST_SECONDS = 20


class _Check(NamedTuple):
    entry: Entry
    game: str
    fault: dict[str, Any] | None
    seconds: float  # From the command's start to its end.

    def __str__(self) -> str:
        return f"{self.entry.name} in {self.game}"

    @property
    def cause(self) -> str | None:
        return self.fault["cause"] if self.fault else None


def measure(games: Sequence[str] = ALL) -> Iterator[Figure]:
    correct = _check_all(CORRECT, games)
    accused = [check for check in correct if check.fault]
    yield Figure("Correct searches accused", _share(accused, correct, accused), "none", not accused)

    bugs = _check_all(BUGS, games)
    caught = [check for check in bugs if check.fault]
    missed = [check for check in bugs if not check.fault]
    yield Figure("Bugs caught", _share(caught, bugs, missed), "all", not missed)

    with_cause = [check for check in bugs if check.entry.cause]
    named = [check for check in with_cause if check.cause == check.entry.cause]
    misnamed = [check for check in with_cause if check.cause not in (None, check.entry.cause)]
    yield Figure("Causes named rightly", _share(named, with_cause))
    yield Figure("Causes named wrongly", _share(misnamed, with_cause, misnamed))

    slowest = max(correct + bugs, key=lambda check: check.seconds)
    yield Figure(
        "The slowest check",
        f"{slowest.seconds:.1f} s, for {slowest}",
        f"under {MOST_SECONDS} s",
        slowest.seconds < MOST_SECONDS,
    )


def _check_all(entries: Sequence[Entry], games: Sequence[str]) -> list[_Check]:
    return [_check(entry, game) for entry in entries for game in entry.games if game in games]


def _check(entry: Entry, game: str) -> _Check:
    words = ["check", "mine.py", "--game", game, "--search", entry.search, "--format", "json"]
    with scratch() as folder:
        (folder / "mine.py").write_text(entry.source)
        began = time.perf_counter()
        done = subprocess.run([*PLYGROUND, *words], cwd=folder, capture_output=True, text=True)
        seconds = time.perf_counter() - began
    finding = json.loads(done.stdout)[0]["search"] if done.stdout else None
    if finding is None or done.returncode != bool(finding["fault"]):
        raise RuntimeError(f"{entry.name} in {game}: {done.stdout}{done.stderr}")
    return _Check(entry, game, finding["fault"], seconds)


def _share(part: Sequence[_Check], whole: Sequence[_Check], wrong: Sequence[_Check] = ()) -> str:
    """Say how many of the checks are in the part, and name those that went wrong."""
    share = f"{len(part)} of {len(whole)}"
    return f"{share}. Wrong: {', '.join(map(str, wrong))}" if wrong else share


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(ALL):
        sys.exit(f"The games are {', '.join(ALL)}, and not {unknown.pop()!r}.")
    print_and_exit(measure(sys.argv[1:] or ALL))
