"""Takes the optimiser's steps until the budget is spent, and keeps each step for resuming."""

import asyncio
import json
import math
import time
from typing import NamedTuple

from plyground_app.events import notify, status, warn
from plyground_app.learning.work_folders import WorkFolder
from plyground_app.tuning.contests import Contest, Contests
from plyground_app.tuning.settings import TuningSettings
from plyground_app.tuning.spsa import Spsa
from plyground_app.tuning.subject import Subject
from plyground_common.errors import HostError, Refusal
from plyground_common.options import join_items
from plyground_common.wording import brief, count

CHECKPOINT = "steps.json"

_FIRST_ROTATIONS = 4
_FAILED_STEPS_TO_STOP = 2
_MOST_WARNINGS = 5


def rotations_in_step(earlier_steps: int) -> int:
    """Each step plays one rotation more than the last, whatever the budget.

    So early steps are quick, late ones are precise, and a run can resume with a larger budget.
    """
    return _FIRST_ROTATIONS + earlier_steps


class Step(NamedTuple):
    lead: float
    matches: int
    distinct_matches: int
    forfeits: int
    seconds: float


class Search:
    def __init__(
        self, subject: Subject, settings: TuningSettings, work: WorkFolder, game: str, seats: int
    ) -> None:
        self.optimiser = Spsa(subject.ranges, settings.seed)
        self.steps: list[Step] = []
        self._subject, self._settings, self._work, self._seats = subject, settings, work, seats
        self._code = [subject.code_hash, game]  # An own game's spec holds the hash of its rules.
        self._incidents = 0
        self._replay_checkpoint()

    @property
    def matches(self) -> int:
        return sum(step.matches for step in self.steps)

    @property
    def seconds(self) -> float:
        return sum(step.seconds for step in self.steps)

    @property
    def is_spent(self) -> bool:
        """Whether the time is up, or the next step would exceed the budget of matches."""
        after_next = self.matches + len(self._next_rounds()) * self._seats
        is_out_of_time = self.seconds >= (self._settings.time_budget or math.inf)
        return is_out_of_time or after_next > (self._settings.most_matches or math.inf)

    async def run(self, contests: Contests) -> None:
        failed_steps = 0
        with status(self.describe) as refresh:
            while not self.is_spent:
                contest = await self._take_step(contests)
                failed_steps = failed_steps + 1 if contest.has_failed else 0
                if failed_steps == _FAILED_STEPS_TO_STOP:
                    raise HostError(
                        "Tuning stopped, since every match of two steps was forfeited. "
                        + " ".join(f"The candidate {each}" for each in contest.incidents)
                    )
                if not contest.has_failed:
                    self._report(contest)
                    state = {"code": self._code, "steps": self.steps}
                    self._work.checkpoint(CHECKPOINT, json.dumps(state).encode())
                refresh()

    async def _take_step(self, contests: Contests) -> Contest:
        began = time.monotonic()
        # Reading a large program takes long enough to stall the referee, so a thread does it.
        candidates = [
            (join_items(values), await asyncio.to_thread(self._subject.candidate, values))
            for values in self.optimiser.ask()
        ]
        contest = await contests.play(candidates, self._next_rounds())
        await asyncio.to_thread(self._subject.check_unchanged)
        self.optimiser.tell(contest.lead)
        counts = contest.matches, contest.distinct_matches, contest.forfeits
        self.steps.append(Step(contest.lead, *counts, time.monotonic() - began))
        return contest

    def _next_rounds(self) -> range:
        """No round is played twice, so each rotation has its own opening and dice."""
        first = self.matches // self._seats + 1
        return range(first, first + rotations_in_step(len(self.steps)))

    def _replay_checkpoint(self) -> None:
        file = self._work.folder / CHECKPOINT
        if not file.exists():
            return
        try:
            state = json.loads(file.read_bytes())
            code, self.steps = state["code"], [Step(*step) for step in state["steps"]]
        except (ValueError, KeyError, TypeError):
            raise Refusal(f"{file} is damaged. Delete its folder to start again.") from None
        if code != self._code:
            raise Refusal(
                f"The agent or the rules have changed since the work in {self._work.folder} "
                "began. Undo the change to resume, or delete that folder to start again."
            )
        for step in self.steps:
            self.optimiser.ask()
            self.optimiser.tell(step.lead)

    def _report(self, contest: Contest) -> None:
        for sentence in contest.incidents:
            self._incidents += 1
            if self._incidents <= _MOST_WARNINGS:
                warn(f"The candidate {sentence}")
            elif self._incidents == _MOST_WARNINGS + 1:
                notify("Later faults of candidates are not shown.")
        if len(self.steps) == 2 and 2 * contest.distinct_matches < contest.matches:
            warn("Most of the matches are repeats, which teach nothing. Raise --opening-plies.")

    def describe(self) -> str:
        most, budget = self._settings.most_matches, self._settings.time_budget
        played = f"{self.matches:,} of {most:,} matches" if most else ""
        played = played or count(self.matches, "match", "matches")
        if budget:
            played += f", {min(self.seconds / budget, 1):.0%} of the time budget"
        return f"Tuning: {played}. Now at {brief(join_items(self.optimiser.best()), 100)}"
