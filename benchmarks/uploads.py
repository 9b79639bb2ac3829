"""A class uploads within a minute, while its referee is killed at each step of an upload.

python -m benchmarks.uploads [TEAMS [KILLS]]
"""

import itertools
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from benchmarks.commands import ask, select
from benchmarks.figures import Figure, print_and_exit
from benchmarks.hosted import Ladder, Team, hosted_ladder, wait_until
from benchmarks.sample_uploads import Sample, of_a_class
from plyground_server.records import UploadState
from plyground_server.results.teams import Upload

TEAMS = 150
KILLS = 10
_SECONDS_BETWEEN_TEAMS = 0.3
_MOVE_SECONDS = 0.5
_PATIENCE_SECONDS = 1200  # For all verdicts, and then again for all first matches.
_WHILE_UPLOADING = ["receiving", "acknowledging"]
_WHILE_EXAMINING = ["building", "unpacking", "checking", "entering"]


class Result(NamedTuple):
    team: Team
    sample: Sample
    verdict: Upload
    acknowledged_after: float  # In seconds from the first team's upload.
    judged_after: float


class Rush:
    def __init__(self, ladder: Ladder) -> None:
        self._ladder = ladder
        self._began = time.monotonic()
        self._moments = {step: threading.Event() for step in [*_WHILE_UPLOADING, "entering"]}

    def upload(self, number: int, sample: Sample) -> Result:
        time.sleep(number * _SECONDS_BETWEEN_TEAMS)
        team = Team(self._ladder, f"team-{number}")
        if sample.is_large:
            self._moments["receiving"].set()
        upload = team.send(sample)
        self._moments["acknowledging"].set()
        acknowledged_after = time.monotonic() - self._began
        verdict = team.verdict(upload)
        if verdict.state is UploadState.ENTERED:
            self._moments["entering"].set()
        return Result(team, sample, verdict, acknowledged_after, time.monotonic() - self._began)

    def kill_at_each_step(self, kills: int, teams: list[Future[Result]]) -> Counter[str]:
        """Spread the kills over the verdicts. Return how many came at each step."""
        steps = itertools.chain(_WHILE_UPLOADING, itertools.cycle(_WHILE_EXAMINING))
        killed = Counter[str]()
        for number, step in enumerate(itertools.islice(steps, kills)):
            share = 0 if step in _WHILE_UPLOADING else number / (kills + 2)
            self._wait_for_verdicts(teams, share)
            killed[step if self._wait_for_step(step, teams) else "playing"] += 1
            self._ladder.kill()
            self._ladder.start()
        return killed

    def _wait_for_verdicts(self, teams: list[Future[Result]], share: float) -> None:
        wanted = share * len(teams)
        if not wait_until(lambda: sum(map(Future.done, teams)) >= wanted, _PATIENCE_SECONDS):
            raise RuntimeError(f"The verdicts have stopped.\n{self._ladder.log()[-2000:]}")

    def _wait_for_step(self, step: str, teams: list[Future[Result]]) -> bool:
        """Return False if no upload comes to that step."""
        moment = self._moments.get(step)
        if moment:
            moment.clear()
        query = f"SELECT 1 FROM uploads WHERE state = '{step}'"
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and not all(map(Future.done, teams)):
            time.sleep(0.02)
            if moment.is_set() if moment else select(self._ladder.folder, query):
                return True
        return False


def measure(teams: int = TEAMS, kills: int = KILLS) -> Iterator[Figure]:
    samples = of_a_class(teams)
    with ThreadPoolExecutor(teams) as pool, hosted_ladder(_MOVE_SECONDS) as ladder:
        rush = Rush(ladder)
        futures = [pool.submit(rush.upload, *each) for each in enumerate(samples)]
        killed = rush.kill_at_each_step(kills, futures)
        results = [future.result() for future in wait(futures, _PATIENCE_SECONDS).done]
        yield _verdicts(results, teams)

        entered = {result.team.name for result in results if not result.sample.failure}
        wait_until(lambda: entered <= ladder.rated_agents(), _PATIENCE_SECONDS, pause=1)
        lost = teams - sum(map(_is_kept, results))
        ladder.kill()
        yield _recovery(ladder, killed, lost, len(entered - ladder.rated_agents()))
        megabytes = ladder.megabytes
        yield Figure("The referee's peak", f"{megabytes:.0f} MB", "under 500 MB", megabytes < 500)


def _verdicts(results: list[Result], teams: int) -> Figure:
    wrong = [result.verdict for result in results if not _has_right_verdict(result)]
    acknowledged = max(result.acknowledged_after for result in results)
    judged = max(result.judged_after for result in results)
    waits = sorted(result.judged_after - result.acknowledged_after for result in results)
    return Figure(
        f"{teams} teams upload",
        f"all acknowledged in {acknowledged:.0f} s; {len(results)} verdicts in {judged:.0f} s, "
        f"after a median wait of {waits[len(waits) // 2]:.0f} s; {len(wrong)} wrong"
        + "".join(f"\n    {each.team}, {each.state}: {each.report}" for each in wrong),
        "all within a minute, and each with the right verdict",
        acknowledged < 60 and len(results) == teams and not wrong,
    )


def _has_right_verdict(result: Result) -> bool:
    verdict, failure = result.verdict, result.sample.failure
    expected = UploadState.FAILED if failure else UploadState.ENTERED
    return verdict.state is expected and failure in verdict.report


def _is_kept(result: Result) -> bool:
    """Whether the last referee has the upload's bytes, and the verdict that its team was told."""
    team, verdict = result.team, result.verdict
    has_bytes = team.download(verdict.id) == result.sample.content
    return has_bytes and team.verdict(verdict) == verdict


def _recovery(ladder: Ladder, killed: Counter[str], lost: int, unrated: int) -> Figure:
    reasons = select(ladder.folder, "SELECT reason, detail FROM matches")
    forfeits = [f"\n    {reason}: {detail}" for reason, detail in reasons if reason != "rules"]
    is_verified = ask(ladder.folder, "verify")["ok"]
    steps = ", ".join(f"{times} {step}" for step, times in killed.items())
    return Figure(
        f"{killed.total()} kills of the referee: {steps}",
        f"{lost} uploads lost; {unrated} teams without a rated match; verified: {is_verified}; "
        f"{len(forfeits)} of {len(reasons):,} matches forfeited{''.join(forfeits)}",
        "none lost, none without a match, and no forfeit",
        is_verified and not (lost or unrated or forfeits),
    )


if __name__ == "__main__":
    print_and_exit(measure(*map(int, sys.argv[1:])))
