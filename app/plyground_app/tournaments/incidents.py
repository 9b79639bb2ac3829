"""Collects warnings to show after a leaderboard: forfeits, extra CPU use, searches cut short."""

from collections import Counter
from typing import NamedTuple

from plyground_common.wording import count
from plyground_games import Mover
from plyground_games.outcomes import Outcome
from plyground_games.seats import ALL_SEATS
from plyground_server.records import Attempt

# CPU beyond the time of an agent's turns is put down to rounding and overhead, up to this much.
_CPU_SLACK_SECONDS = 0.25
_CPU_SLACK_SHARE = 0.25


class Incident(NamedTuple):
    sentence: str
    match: int | None = None  # The id of a match that shows it.


class _Fault(NamedTuple):
    kind: str  # What the agent did, with {} in place of the number of matches.
    example: str = ""


class Incidents:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()  # By agent and kind of fault.
        self._examples: dict[tuple[str, str], tuple[int, str]] = {}
        self._cut_short: Counter[str] = Counter()

    def note(self, attempt: Attempt) -> None:
        if not isinstance(attempt.ending, Outcome):
            return
        noted = set()  # Copies of an agent may share a fault, and the match still counts once.
        for seat, version in zip(ALL_SEATS, attempt.fixture.seated, strict=False):
            reports = [move.report for move in attempt.moves if move.mover is seat and move.report]
            self._cut_short[version.agent] += sum([report.cut_short for report in reports])
            if fault := _fault_of(seat, attempt, attempt.ending):
                noted.add((version.agent, fault.kind))
                self._examples.setdefault((version.agent, fault.kind), (attempt.id, fault.example))
        self._counts.update(noted)

    def summary(self) -> list[Incident]:
        found = []
        for (agent, kind), times in sorted(self._counts.items()):
            match_id, example = self._examples[agent, kind]
            sentence = f"{agent} {kind.format(count(times, 'match', 'matches'))}"
            if example:
                sentence += f": {example.rstrip(': .')}"
            found.append(Incident(f"{sentence}.", match_id))
        for agent, times in sorted(self._cut_short.items()):
            if times:
                sentence = (
                    f"the clock cut {agent}'s search short on {count(times, 'move')}, so its "
                    "results depend on this machine. Give it more time, or a smaller budget."
                )
                found.append(Incident(sentence))
        return found


def _fault_of(seat: Mover, attempt: Attempt, outcome: Outcome) -> _Fault | None:
    used = attempt.seats[seat]
    if seat in outcome.forfeiters:
        without_hint = used.traceback.partition("\n(")[0]
        last_line = without_hint.rstrip().rpartition("\n")[2]
        return _Fault(f"forfeited {{}} ({outcome.seats[seat].reason})", last_line[:200])
    if seat in outcome.at_fault:
        return _Fault("ran out of time in {}, drawn because its opponent could not have won")
    if not used.cpu_seconds:
        return None
    cpu = used.cpu_seconds - used.start_cpu_seconds
    if cpu > used.turn_seconds * (1 + _CPU_SLACK_SHARE) + _CPU_SLACK_SECONDS:
        figures = f"{cpu:.1f} s of CPU for {used.turn_seconds:.1f} s of its own turns"
        return _Fault("computed on its opponent's turn, or on several cores, in {}", figures)
    return None
